import { explain, SignInNeeded, type Bearer } from '@toolway/oauth';
import { Failure } from './failure.ts';
import { TransportError } from './transport.ts';

const MAX_MASKED_TOKENS = 4;

function errorFor(error: unknown): TransportError {
  if (error instanceof SignInNeeded) {
    const remedy = 'Connect it in the console, or with "toolway servers connect".';
    return new TransportError(
      'The server needs a sign-in, or more scope. An admin must connect it.',
      new Failure('needs_sign_in', `The server needs a sign-in: ${error.message}.`, remedy),
    );
  }
  const failure = new Failure(
    'token_failed',
    `Cannot get a token for the server: ${explain(error)}.`,
    'Check its "oauth", and its authorization server.',
  );
  return new TransportError('The hub cannot get a token for the server.', failure);
}

/** Puts OAuth tokens on the requests of one connection, and keeps them out of its log. */
export class Authorizer {
  private tokens: string[] = [];

  constructor(private readonly bearer: Bearer) {}

  async token(): Promise<string | undefined> {
    const token = await this.bearer.token().catch((error: unknown) => Promise.reject(errorFor(error)));
    if (token && token !== this.tokens[0]) this.tokens = [token, ...this.tokens].slice(0, MAX_MASKED_TOKENS);
    return token;
  }

  recover(...rebuff: Parameters<Bearer['recover']>): Promise<boolean> {
    return this.bearer.recover(...rebuff).catch((error: unknown) => Promise.reject(errorFor(error)));
  }

  hide(text: string): string {
    return this.tokens.reduce((shown, token) => shown.replaceAll(token, '***'), text);
  }
}
