const MAX_LENGTH = 700;

type Fault = Partial<Error> & Record<string, unknown>;

/** The code and the description of a provider's refusal, as openid-client or the SDK keeps them. */
function wordsIn({ name, code, message, cause, error, error_description: description }: Fault): unknown[] {
  if (name === 'OAuthError') return [code, message];
  if (name !== 'WWWAuthenticateChallengeError') return [error, description];
  const [challenge] = cause as { parameters: Fault }[];
  return [challenge?.parameters.error, challenge?.parameters.error_description];
}

/** openid-client's message leaves out the status, or the issuer, that it has met. */
function foundIn(cause: unknown): string {
  if (cause instanceof Response) return ` (HTTP ${cause.status})`;
  const { attribute, body } = (cause ?? {}) as { attribute?: unknown; body?: { issuer?: unknown } };
  return attribute === 'issuer' ? ` (it is ${JSON.stringify(body?.issuer)})` : '';
}

/** The OAuth libraries wrap the telling error in a general one, or keep the provider's words in fields. */
export function explain(error: unknown): string {
  const { message, cause } = error as Fault;
  const words = new Set(wordsIn(error as Fault).filter((word) => typeof word === 'string'));
  if (words.size === 0 && cause instanceof Error) return explain(cause);
  return ([...words].join(': ') || String(message) + foundIn(cause)).replace(/\.$/, '').slice(0, MAX_LENGTH);
}
