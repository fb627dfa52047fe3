import type { Problem } from '../api';

export type FailureCode = Problem['code'] | 'unreachable' | 'unexpected';

/** Why a request came to nothing. The code is translated; the message is the hub's own, in English. */
export class Failure extends Error {
  constructor(
    readonly code: FailureCode,
    message = '',
    readonly fields: NonNullable<Problem['errors']> = [],
  ) {
    super(message);
  }

  static ofProblem({ code, detail, errors }: Problem): Failure {
    return new Failure(code, detail, errors);
  }

  /** An answer that is no problem document comes from a proxy in front of the hub. */
  static async ofResponse(response: Response): Promise<Failure> {
    return response.headers.get('content-type')?.startsWith('application/problem+json')
      ? Failure.ofProblem((await response.json()) as Problem)
      : new Failure('unreachable', `HTTP ${response.status} ${response.statusText}`);
  }

  static of(error: unknown): Failure {
    return error instanceof Failure ? error : new Failure('unexpected', String(error));
  }
}
