const CODES = ['53100', 'ENOSPC', 'EDQUOT'];
/** The embedded database passes on only its last words when it stops. */
const WORDS = /embedded database stopped: .*(No space left on device|Quota exceeded)/i;

/** Whether an error of PostgreSQL, of `node:fs` or of the embedded database says that a disk is full. */
export function isDiskFull(error: unknown): boolean {
  const { code, message } = (error ?? {}) as { code?: unknown; message?: unknown };
  return CODES.includes(String(code)) || WORDS.test(String(message));
}
