import { Fault, type Findings } from '../findings.ts';
import type { Item } from '../item.ts';
import { lacksBraces, parseJsonc } from './parse-jsonc.ts';
import { parseToml } from './parse-toml.ts';
import { parseYaml } from './parse-yaml.ts';
import { unfenced } from './unfenced.ts';

export type Syntax = 'json' | 'toml' | 'yaml';

export interface Form {
  syntax: Syntax;
  /** It stood in a Markdown block, or without its outer braces. */
  isExcerpt: boolean;
}

/** Their parsers are far slower than that of JSON, and a hub serves no call while one runs. */
const MAX_TOML_OR_YAML_MIB = 1;

/** The first line that is neither blank nor begins with "#". */
const FIRST_LINE = /^[ \t]*([^\s#].*)/m;
const OPENINGS: [Syntax, RegExp][] = [
  ['toml', /^(?:\[\[?[ \t]*(?:[A-Za-z_][\w-]*|"mcp_servers")[ \t]*(?:\.|\](?!\()|$)|[\w.-]+[ \t]*=)/],
  ['json', /^[{["/]/],
  ['yaml', /^(?:---|%YAML|[a-z_][\w.-]*:(?:\s|$))/],
];
const YAML_SERVERS = /^[ \t]*mcp_servers[ \t]*:/m;

export const firstLineOf = (text: string): string => FIRST_LINE.exec(text)?.[1] ?? '';

/** The beginning alone decides, so that a text in one syntax is never tried in another because it is broken. */
function syntaxOf(text: string): Syntax | undefined {
  const first = firstLineOf(text);
  return OPENINGS.find(([, opening]) => opening.test(first))?.[0];
}

/** Throws for a text that is empty or broken. */
export function parseText(written: string, findings: Findings): { root: Item; form: Form } {
  // A string of TOML or YAML may hold a fence of its own.
  const block = syntaxOf(written) ? undefined : unfenced(written, findings);
  const text = block ?? written;
  const syntax = syntaxOf(text) ?? 'json';
  if (syntax !== 'json' && Buffer.byteLength(text) > MAX_TOML_OR_YAML_MIB * 2 ** 20) {
    throw new Error(`it is larger than the limit of ${MAX_TOML_OR_YAML_MIB} MiB for TOML and YAML`);
  }
  if (syntax === 'yaml' && !YAML_SERVERS.test(text)) {
    const line = text.slice(0, FIRST_LINE.exec(text)?.index).split('\n').length;
    throw new Fault({ line, column: 1 }, 'this is not JSON, and YAML is read only if it has "mcp_servers"');
  }
  const root = { json: parseJsonc, toml: parseToml, yaml: parseYaml }[syntax](text, findings);
  if (!root) throw new Error('it is empty');
  return { root, form: { syntax, isExcerpt: block !== undefined || (syntax === 'json' && lacksBraces(text)) } };
}
