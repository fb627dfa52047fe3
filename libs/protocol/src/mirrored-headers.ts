// The modern era mirrors parts of a request into HTTP headers, for proxies to route by.
import { isJsonObject, type JsonObject } from './json-text.ts';

const ENCODED = /^=\?base64\?(.*)\?=$/s;
const BASE64 = /^(?:[A-Za-z\d+/]{4})*(?:[A-Za-z\d+/]{2}==|[A-Za-z\d+/]{3}=)?$/;
const PLAIN = /^(?:[!-~](?:[\t -~]*[!-~])?)?$/;
const TOKEN = /^[\w!#$%&'*+.^`|~-]+$/;
const MARK = 'x-mcp-header';
const MIRRORABLE = ['string', 'integer', 'boolean'];
/** Keywords whose values are data, or maps by a name that the schema's author chose. */
const DATA_KEYWORDS = ['const', 'default', 'enum', 'examples'];
const MAP_KEYWORDS = ['properties', 'patternProperties', 'dependentSchemas', '$defs', 'definitions'];

/** The member of `params` that `Mcp-Name` mirrors, by method. */
export const NAME_FIELDS: ReadonlyMap<string, string> = new Map([
  ['tools/call', 'name'],
  ['prompts/get', 'name'],
  ['resources/read', 'uri'],
]);

export const encodeHeader = (text: string): string =>
  PLAIN.test(text) && !ENCODED.test(text) ? text : `=?base64?${Buffer.from(text).toString('base64')}?=`;

/** Nothing for a value that no client may send. */
export function decodeHeader(value: string): string | undefined {
  const encoded = ENCODED.exec(value)?.[1];
  if (encoded === undefined) return PLAIN.test(value) ? value : undefined;
  return BASE64.test(encoded) ? Buffer.from(encoded, 'base64').toString() : undefined;
}

/** By the header's name in lower case, the path of the argument that it mirrors. */
export type Mirrors = ReadonlyMap<string, readonly string[]>;

const known = new WeakMap<JsonObject, { mirrors: Mirrors; fault: string | undefined }>();

/** The headers that a tool's input schema asks for, and the first way in which it breaks the rules for them. */
export function mirrorsOf(inputSchema: JsonObject): { mirrors: Mirrors; fault: string | undefined } {
  let found = known.get(inputSchema);
  if (found) return found;
  const mirrors = new Map<string, string[]>();
  let fault: string | undefined;

  const note = (schema: JsonObject, path: string[] | undefined): void => {
    const name = schema[MARK];
    const header = typeof name === 'string' && TOKEN.test(name) ? `mcp-param-${name.toLowerCase()}` : undefined;
    // An argument may be optional by way of null, but not null alone.
    const types = [schema.type].flat().filter((type) => type !== 'null');
    if (!header) fault ??= `${MARK} must be a header name`;
    else if (!path?.length) fault ??= `${MARK} must be reached through "properties" alone`;
    else if (mirrors.has(header)) fault ??= `${MARK} names one header twice`;
    else if (types.length === 0 || !types.every((type) => MIRRORABLE.includes(type as string))) {
      fault ??= `${MARK} must be on a string, an integer or a boolean`;
    } else mirrors.set(header, path);
  };
  const visit = (schema: unknown, path: string[] | undefined): void => {
    if (Array.isArray(schema)) for (const element of schema) visit(element, undefined);
    if (!isJsonObject(schema)) return;
    if (MARK in schema) note(schema, path);
    for (const [keyword, value] of Object.entries(schema)) {
      if (MAP_KEYWORDS.includes(keyword) && isJsonObject(value)) {
        const base = keyword === 'properties' ? path : undefined;
        for (const [name, member] of Object.entries(value)) visit(member, base && [...base, name]);
      } else if (!DATA_KEYWORDS.includes(keyword)) visit(value, undefined);
    }
  };
  visit(inputSchema, []);
  known.set(inputSchema, (found = { mirrors, fault }));
  return found;
}

/** The argument at a mirror's path. One that is missing, null or no primitive has no header. */
export function mirroredValue(args: unknown, path: readonly string[]): string | number | boolean | undefined {
  const value = path.reduce((holder, name) => (isJsonObject(holder) ? holder[name] : undefined), args);
  return typeof value === 'string' || typeof value === 'number' || typeof value === 'boolean' ? value : undefined;
}
