/** Some servers put a manual in each description. A search gives this much, and the tool's definition has the rest. */
export const MAX_DESCRIPTION = 1000;

export function shortened(text: unknown, length: number): string {
  const whole = typeof text === 'string' ? text.trim() : '';
  return whole.length <= length ? whole : `${whole.slice(0, length).replace(/\p{Cs}$/u, '')}…`;
}
