/** Prints a figure beside its target, and fails the run if it misses. */
export function report(
  name: string,
  figure: number,
  target: number,
  detail = '',
  goal: 'at most' | 'at least' = 'at most',
): void {
  const isMet = goal === 'at most' ? figure <= target : figure >= target;
  if (!isMet) process.exitCode = 1;
  console.log(
    `${name.padEnd(52)}${figure.toFixed(2).padStart(6)}  ${isMet ? 'meets' : 'MISSES'} ${goal} ${target}  ${detail}`,
  );
}
