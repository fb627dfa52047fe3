/** SQLSTATEs of a server that is starting or stopping, of a lost connection, and of a standby after a fail-over. */
const AWAY = /^(57P0[123]|08...|25006)$/;
/** `pg` gives these no code. */
const LOST =
  /^(Connection terminated|Client has encountered a connection error|timeout exceeded when trying to connect)/;

/** What work fails with while the server is known to be away. */
export class OutageError extends Error {
  constructor() {
    super('The database does not answer');
  }
}

/** Whether an error of `pg`, or TypeORM's copy of one, says that the server is away. */
export function isOutage(error: unknown): boolean {
  if (error instanceof OutageError) return true;
  const { code, message, driverError } = (error ?? {}) as { code?: unknown; message?: unknown; driverError?: unknown };
  return AWAY.test(String(code)) || LOST.test(String(message)) || driverError instanceof OutageError;
}
