import { AjvJsonSchemaValidator } from '@modelcontextprotocol/sdk/validation/ajv';
import { describeError, mapInSlices } from '@toolway/environment';
import {
  isJsonObject,
  mirrorsOf,
  nestsDeeperThan,
  parseJson,
  type JsonObject,
  type JsonText,
  type Payload,
} from '@toolway/protocol';
import type { WholeList } from '@toolway/upstreams';
import { KINDS, type Kind } from './kinds.ts';

const MAX_DEPTH = 256;
const MAX_PROBLEMS = 50;
const MAX_QUOTED_LENGTH = 200;

/** A tool, prompt, resource or template, as its server lists it. */
export interface Item extends Payload {
  /** Its name, URI or URI template. */
  readonly key: string;
}

/** Whether a tool's server runs it only as a task. */
export const needsTask = ({ value: { execution } }: Item): boolean =>
  isJsonObject(execution) && execution.taskSupport === 'required';

export interface Listing {
  readonly items: readonly Item[];
  /** What was left out, and why. */
  readonly problems: readonly string[];
  /** How long the server says that it stays fresh. The legacy era does not say. */
  readonly ttlMs?: number | undefined;
  /** Where the server is a Toolway hub: that hub and those behind it. */
  readonly hubs?: readonly string[] | undefined;
}

/** What a server offers. A list is missing until it has been read once. */
export interface Offer {
  readonly capabilities: JsonObject;
  readonly serverInfo: JsonObject;
  readonly instructions: string | undefined;
  /** The launch print of the definition from which every list has been read. */
  readonly readFrom?: string | undefined;
  readonly lists: Readonly<Partial<Record<Kind, Listing>>>;
}

/**
 * Keeps the items that clients can read, since the SDKs refuse a whole list over one that they cannot.
 * An item of `previous` that has not changed keeps its identity, and so whatever was worked out from it.
 */
export async function listingOf(
  kind: Kind,
  { items: texts, warnings, ttlMs }: Omit<WholeList, 'meta'>,
  checksHeaders: boolean,
  previous: Listing | undefined,
): Promise<Listing> {
  const known = new Map(previous?.items.map((item) => [item.text, item]));
  const validator = new AjvJsonSchemaValidator();
  const items = new Map<string, Item>();
  const problems = [...warnings];
  await mapInSlices(texts, (text, index) => {
    const item = known.get(text) ?? checkedItem(kind, text, index, validator);
    const fault = checksHeaders && kind === 'tools' && typeof item !== 'string' && headerFault(item);
    if (typeof item === 'string') problems.push(item);
    else if (fault) problems.push(`${describe(kind, item.key)} is left out: ${fault}.`);
    else if (items.has(item.key)) problems.push(`${describe(kind, item.key)} is listed twice; the first counts.`);
    else items.set(item.key, item);
  });
  if (problems.length > MAX_PROBLEMS)
    problems.splice(MAX_PROBLEMS - 1, Infinity, `There are ${problems.length - MAX_PROBLEMS + 1} more problems.`);
  return { items: [...items.values()], problems, ttlMs };
}

const headerFault = ({ value }: Item): string | undefined => mirrorsOf(value.inputSchema as JsonObject).fault;

/** An item that was checked before it was stored. */
export function storedItem(kind: Kind, text: JsonText): Item {
  const value = parseJson(text) as JsonObject;
  return { key: value[KINDS[kind].keyField] as string, value, text };
}

export function isSameListing(a: Listing, b: Listing): boolean {
  return (
    a.items.length === b.items.length &&
    a.items.every((item, index) => item === b.items[index]) &&
    a.problems.join() === b.problems.join() &&
    a.ttlMs === b.ttlMs &&
    a.hubs?.join() === b.hubs?.join()
  );
}

const describe = (kind: Kind, key: string): string => `The ${KINDS[kind].noun} "${key.slice(0, MAX_QUOTED_LENGTH)}"`;

/** The item, or why it is left out. */
function checkedItem(kind: Kind, text: JsonText, index: number, validator: AjvJsonSchemaValidator): Item | string {
  const { noun, keyField, schema } = KINDS[kind];
  const value: unknown = parseJson(text);
  const key = isJsonObject(value) ? value[keyField] : undefined;
  if (!isJsonObject(value) || typeof key !== 'string' || key === '') {
    return `The ${noun} at position ${index + 1} is left out: it has no "${keyField}".`;
  }
  if (nestsDeeperThan(text, MAX_DEPTH)) return `${describe(kind, key)} is left out: it nests over ${MAX_DEPTH} levels.`;
  const fault = schema.safeParse(value).error?.issues[0];
  if (fault) return `${describe(kind, key)} is left out: ${fault.path.join('.')}: ${fault.message}.`;
  try {
    // The SDK's client compiles every output schema as it lists.
    if (kind === 'tools' && isJsonObject(value.outputSchema)) validator.getValidator(value.outputSchema);
  } catch (error) {
    return `${describe(kind, key)} is left out: outputSchema: ${describeError(error).slice(0, MAX_QUOTED_LENGTH)}.`;
  }
  return { key, value, text };
}
