import type { Body, Encoding } from '../operation.ts';
import { listOf, nodeOf, resolved, textOf, type Lookup, type Node } from './nodes.ts';
import { isFile } from './schemas.ts';

/** In the order of preference. */
const KINDS: [Body['kind'], RegExp][] = [
  ['json', /^application\/json\b/i],
  ['json', /^(\*\/\*|[\w.-]+\/([\w.-]+\+|\*\+)?json)\s*(;|$)/i],
  ['form', /^application\/x-www-form-urlencoded\b/i],
  ['multipart', /^multipart\/form-data\b/i],
  ['text', /^text\/|[/+](xml|yaml|x-ndjson|graphql)\b/i],
  ['binary', /^(?!multipart\/)/i],
];

const EXACT_TYPES = {
  json: 'application/json',
  text: 'text/plain',
  binary: 'application/octet-stream',
  form: '',
  multipart: '',
};

const HOW_TO_NAME_A_FILE =
  'A file is its bytes in base64. To give it a name and a type, write data:image/png;name=cat.png;base64,<bytes>.';

/** A schema, and all that it is composed of. */
function formsOf(schema: unknown, lookup: Lookup): Node[] {
  const forms = new Map([[schema, resolved(schema, lookup)]]);
  for (const { allOf, anyOf, oneOf } of forms.values())
    for (const part of [allOf, anyOf, oneOf].flatMap(listOf)) forms.set(part, resolved(part, lookup));
  return [...forms.values()];
}

function encodingsOf(media: Node, lookup: Lookup): Map<string, Encoding> {
  const properties = formsOf(media.schema, lookup).flatMap((form) => Object.entries(nodeOf(form.properties)));
  const encodings = new Map<string, Encoding>();
  for (const [name, given] of Object.entries(nodeOf(media.encoding))) {
    const { style, explode, contentType } = nodeOf(given);
    // A list or a wildcard says what is accepted, and not what is sent.
    const isExact = /^[\w.+-]+\/[\w.+-]+$/.test(textOf(contentType));
    encodings.set(name, {
      style: textOf(style) || undefined,
      explode: typeof explode === 'boolean' ? explode : undefined,
      contentType: isExact ? textOf(contentType) : undefined,
    });
  }
  for (const [name, given] of properties) {
    if (formsOf(given, lookup).some((form) => isFile(form) || formsOf(form.items, lookup).some(isFile)))
      encodings.set(name, { ...encodings.get(name), isFile: true });
  }
  return encodings;
}

/** How an operation's body is sent, and the schema of the argument `body`. */
export function bodyOf(given: unknown, lookup: Lookup): (Body & { schema: Node }) | undefined {
  const { content, required, description } = resolved(given, lookup);
  const types = Object.keys(nodeOf(content));
  if (types.length === 0) return undefined;
  const [found] = KINDS.flatMap(([kind, pattern]) =>
    types.filter((type) => pattern.test(type) && /^[ -~]+$/.test(type)).map((type) => ({ kind, type })),
  );
  if (!found) throw new Error(`its body is ${types.join(' or ')}`);
  const media = nodeOf(nodeOf(content)[found.type]);
  const kind = found.kind === 'json' && isFile(resolved(media.schema, lookup)) ? 'binary' : found.kind;
  const own =
    kind === 'text'
      ? { type: 'string', description: `The text, as ${found.type}` }
      : kind === 'binary'
        ? { format: 'binary' }
        : nodeOf(media.schema);
  const encodings = kind === 'form' || kind === 'multipart' ? encodingsOf(media, lookup) : new Map<string, Encoding>();
  const hasFiles = kind === 'multipart' && [...encodings.values()].some((one) => one.isFile);
  const said = hasFiles
    ? `${textOf(description ?? resolved(own, lookup).description)}\n\n${HOW_TO_NAME_A_FILE}`.trim()
    : description;
  return {
    kind,
    mediaType: found.type.includes('*') ? EXACT_TYPES[kind] : found.type,
    required: required === true,
    encodings,
    schema: { ...own, ...(typeof said === 'string' && { description: said }) },
  };
}
