/** Stops the hub from starting. The message holds the cause and the remedy, and is all that the user is shown. */
export class StartupError extends Error {}

/** The text of an error and of its causes, for people. */
export function describeError(error: unknown): string {
  if (!(error instanceof Error)) return String(error);
  // Node reports a host whose addresses all refused as an AggregateError with no message.
  const own = error.message || (error instanceof AggregateError ? describeError(error.errors[0]) : error.name);
  const cause = error.cause === undefined ? '' : describeError(error.cause);
  return own.includes(cause) ? own : `${own.replace(/\.$/, '')}: ${cause}`;
}
