import { $RefParser, type FileInfo, type ParserOptions } from '@apidevtools/json-schema-ref-parser';
import { isNode, type Lookup, type Node } from './nodes.ts';

/** Stands for a description that was given inline, and so has no address for a relative reference to start from. */
const NOWHERE = 'inline://description/';
const NOT_AN_OBJECT = 'it is no object in JSON or YAML';

export interface Source {
  readonly text: string;
  readonly url: string | undefined;
  readonly externalRefs: boolean;
  /** In lower case. The hub sets them, so they are no arguments. */
  readonly fixedHeaders: readonly string[];
}

const withoutHash = (ref: string): string => ref.replace(/#.*/s, '');

/** YAML's `<<`, which the parser leaves as a key. What the node says itself counts, and then the first that it names. */
function mergeKeys(node: Node): void {
  if (!('<<' in node)) return;
  const sources = [node['<<']].flat().filter(isNode);
  Reflect.deleteProperty(node, '<<');
  sources.forEach(mergeKeys);
  for (const [key, value] of sources.flatMap((source) => Object.entries(source)))
    if (!(key in node)) Object.assign(node, { [key]: value });
}

/** Rewrites the references of a document, so that each means the same wherever it is met. YAML may share nodes. */
function makeAbsolute(document: unknown, url: string): void {
  const nodes = new Set([document]);
  for (const node of nodes) {
    if (typeof node !== 'object' || node === null) continue;
    mergeKeys(node as Node);
    const { $ref } = node as Node;
    if (typeof $ref === 'string')
      Object.assign(node, { $ref: $ref.startsWith('#') ? url + $ref : (URL.parse($ref, url)?.href ?? $ref) });
    for (const member of Object.values(node)) if (typeof member === 'object') nodes.add(member);
  }
}

/** Parses a description and, if allowed, the documents that it refers to. The parser itself opens no file or address. */
export async function openDocuments(
  source: Source,
  fetchText: (url: string) => Promise<string>,
): Promise<{ root: Node; lookup: Lookup }> {
  const rootUrl = withoutHash(source.url ?? NOWHERE);
  const unread = new Map<string, string>();
  const read = ({ url }: FileInfo): Promise<string> | string =>
    parser.schema === null
      ? source.text
      : fetchText(url).catch((error: unknown) => {
          unread.set(url, (error as Error).message);
          return '{}';
        });
  const options: ParserOptions = {
    resolve: { external: source.externalRefs, file: false, http: false, given: { order: 1, canRead: true, read } },
    parse: {
      json: { canParse: ({ data }: FileInfo) => /^\s*\{/.test(String(data)) },
      yaml: { canParse: true },
      text: false,
      binary: false,
    },
  };
  if (!source.text.trim()) throw new Error('it is empty');
  if (source.text.trimStart().startsWith('<'))
    throw new Error('it is a web page, and not the JSON or YAML that such a page may show');
  const parser = new $RefParser();
  const refs = await parser.resolve(rootUrl, options).catch((error: unknown) => {
    const { message } = error as Error;
    throw new Error(
      message.endsWith('is not a valid JSON Schema') ? NOT_AN_OBJECT : message.replaceAll(` ${NOWHERE}`, ''),
    );
  });
  const root: unknown = parser.schema;
  if (!isNode(root)) throw new Error(NOT_AN_OBJECT);
  for (const [url, document] of Object.entries(refs.values() as Node)) makeAbsolute(document, url);

  const found = new Map<string, unknown>();
  const lookup: Lookup = (ref) => {
    if (found.has(ref)) return found.get(ref);
    const [url, shown] = [withoutHash(ref), ref.replace(rootUrl, '')];
    if (url !== rootUrl && !source.externalRefs)
      throw new Error(`it refers to another document (${shown}), and "externalRefs" is off`);
    if (unread.has(url)) throw new Error(`it refers to a document that cannot be read (${unread.get(url)})`);
    if (!refs.exists(ref, options)) throw new Error(`its reference ${shown} leads to nothing`);
    const target: unknown = refs.get(ref, options);
    found.set(ref, target);
    return target;
  };
  return { root, lookup };
}
