const FIRST_DELAY_MS = 250;
const MAX_DELAY_MS = 30_000;

/** How long to wait after so many failures in a row. The jitter keeps servers that failed together apart. */
export function backOffMs(failures: number): number {
  return Math.min(FIRST_DELAY_MS * 2 ** (failures - 1), MAX_DELAY_MS) * (0.75 + Math.random() / 4);
}
