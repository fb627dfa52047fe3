const ROWS_PER_STATEMENT = 500;

/** Splits rows so that a statement stays well under PostgreSQL's 65,535 parameters. */
export function* inChunks<T>(rows: readonly T[]): Generator<T[]> {
  for (let from = 0; from < rows.length; from += ROWS_PER_STATEMENT) yield rows.slice(from, from + ROWS_PER_STATEMENT);
}
