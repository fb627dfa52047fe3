const MAX_LENGTH = 700;

type Fault = Partial<Error> & Record<string, unknown>;

/** The code and the description of a provider's refusal, as openid-client or the SDK keeps them. */
const wordsIn = ({ name, code, message, error, error_description: description }: Fault): unknown[] =>
  name === 'OAuthError' ? [code, message] : [error, description];

/** The OAuth libraries wrap the telling error in a general one, or keep the provider's words in fields. */
export function explain(error: unknown): string {
  const { message, cause } = error as Fault;
  const words = new Set(wordsIn(error as Fault).filter((word) => typeof word === 'string'));
  if (words.size === 0 && cause instanceof Error) return explain(cause);
  return ([...words].join(': ') || String(message)).replace(/\.$/, '').slice(0, MAX_LENGTH);
}
