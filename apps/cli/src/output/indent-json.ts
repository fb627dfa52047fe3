import { elementsOf, membersOf, type JsonText } from '@toolway/protocol';

/** Beyond this a value stays on one line, as each level reads its text once more. */
const MAX_DEPTH = 32;

/** Lays JSON out as `JSON.stringify` does, from its source text, so that no digit is lost. */
export function indentJson(json: JsonText, depth = 0): string {
  const text = json.trim();
  const [open, close] = [text.at(0) ?? '', text.at(-1) ?? ''];
  if (!'{['.includes(open) || depth >= MAX_DEPTH) return text.replace(/[\r\n]/g, ' ');
  const parts =
    open === '['
      ? elementsOf(text).map((element) => indentJson(element, depth + 1))
      : [...membersOf(text)].map(([key, value]) => `${JSON.stringify(key)}: ${indentJson(value, depth + 1)}`);
  if (parts.length === 0) return open + close;
  const margin = `\n${'  '.repeat(depth)}`;
  return `${open}${margin}  ${parts.join(`,${margin}  `)}${margin}${close}`;
}
