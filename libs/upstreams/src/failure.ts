export const FAILURE_CODES = [
  'missing_value',
  'command_not_found',
  'launch_failed',
  'package_not_found',
  'install_failed',
  'port_in_use',
  'exited',
  'start_timeout',
  'hung',
  'unreachable',
  'tls',
  'unauthorized',
  'needs_sign_in',
  'token_failed',
  'http_error',
  'connection_lost',
  'protocol',
  'bad_description',
  'closed',
] as const;
export type FailureCode = (typeof FAILURE_CODES)[number];

/** Why a server cannot be used, and what to do about it. It is for admins, and may name paths and hosts. */
export class Failure extends Error {
  /** The end of what its process printed. */
  readonly output: string;

  constructor(
    readonly code: FailureCode,
    readonly reason: string,
    readonly remedy: string,
    { output = '', cause }: { output?: string; cause?: unknown } = {},
  ) {
    super([reason, remedy, output && `Its last output:\n${output}`].filter(Boolean).join(' '), { cause });
    this.output = output;
  }

  /** The same failure, after a sentence that says what it was a part of. */
  after(context: string): Failure {
    return new Failure(this.code, `${context} ${this.reason}`, this.remedy, this);
  }
}

export const closedByHub = (): Failure => new Failure('closed', 'The hub closed the connection.', '');

export const connectionLost = (reason: string): Failure =>
  new Failure('connection_lost', reason, "If it happens again, check the server's own log and any proxy before it.");
