/** docs/cli.md explains each. */
export const EXIT = { failed: 1, usage: 2, noHub: 3, refused: 4, notFound: 5 } as const;

export type ExitCode = (typeof EXIT)[keyof typeof EXIT];

/** A failure that was foreseen. Its message holds the cause and the remedy, and is all that the user is shown. */
export class CommandError extends Error {
  constructor(
    message: string,
    readonly exitCode: ExitCode = EXIT.failed,
  ) {
    super(message);
  }
}

export const usageError = (message: string): CommandError => new CommandError(message, EXIT.usage);

export const exitCodeOf = (error: unknown): ExitCode => (error instanceof CommandError ? error.exitCode : EXIT.failed);

/** All that a user is shown of a command that failed. */
export async function failureText(error: unknown): Promise<string> {
  if (error instanceof CommandError) return error.message;
  const { describeError, StartupError } = await import('@toolway/environment');
  return error instanceof StartupError ? error.message : `Toolway failed: ${describeError(error)}`;
}
