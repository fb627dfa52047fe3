export const isPattern = (text: string): boolean => text.includes('*');

/** `*` stands for any text, and every other character for itself. It never goes back, so no pattern is slow. */
function fits([head = '', ...rest]: readonly string[], text: string): boolean {
  const tail = rest.pop() ?? '';
  let at = head.length;
  for (const part of rest) {
    const found = text.indexOf(part, at);
    if (found < 0) return false;
    at = found + part.length;
  }
  return text.startsWith(head) && text.endsWith(tail) && at <= text.length - tail.length;
}

/** Whether a text is one of the names, or fits one of the patterns among them. */
export function matcherOf(names: readonly string[]): (text: string) => boolean {
  const exact = new Set(names);
  const patterns = names.filter(isPattern).map((pattern) => pattern.split('*'));
  return (text) => exact.has(text) || patterns.some((parts) => fits(parts, text));
}
