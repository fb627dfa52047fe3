import { describeError, StartupError } from '@toolway/environment';

/** All that a user is shown of a command that failed. */
export const failureText = (error: unknown): string =>
  error instanceof StartupError ? error.message : `Toolway failed: ${describeError(error)}`;
