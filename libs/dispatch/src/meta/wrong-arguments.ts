import {
  isJsonObject,
  membersOf,
  RpcCode,
  toJsonText,
  withMembers,
  type JsonObject,
  type Reply,
} from '@toolway/protocol';
import type { Entry } from '@toolway/view';
import { textResult } from './meta-tool.ts';
import { MAX_SCHEMA, schemaWithin } from './schema-outline.ts';

/** How the SDKs and pydantic word it. */
const SAYS_INVALID = /input validation error|invalid arguments|validation errors? for/i;

function typesOf(value: unknown): string[] {
  if (value === null) return ['null'];
  if (Array.isArray(value)) return ['array'];
  return Number.isInteger(value) ? ['number', 'integer'] : [typeof value];
}

/** Only the top level is looked at: the server is the judge, and this merely tells why it may have said no. */
function isPlainlyWrong({ required, properties, additionalProperties }: JsonObject, args: JsonObject): boolean {
  if (Array.isArray(required) && required.some((name) => !Object.hasOwn(args, String(name)))) return true;
  return Object.entries(args).some(([name, value]) => {
    const schema = isJsonObject(properties) ? properties[name] : undefined;
    if (!isJsonObject(schema)) return schema === undefined && additionalProperties === false;
    if (Array.isArray(schema.enum) && typeof value !== 'object' && !schema.enum.includes(value)) return true;
    return schema.type !== undefined && !typesOf(value).some((type) => [schema.type].flat().includes(type));
  });
}

export const hasFailed = ({ kind, value }: Reply): boolean =>
  kind === 'error' ? value.code === RpcCode.InvalidParams : value.isError === true;

export function schemaHint(entry: Entry): string {
  const { text, isWhole } = schemaWithin(entry, MAX_SCHEMA);
  return `The inputSchema of ${entry.name} is${isWhole ? '' : ', in outline'}: ${text}`;
}

/** An agent that came by a search may never have seen the schema, so a failure over its arguments brings it. */
export function withSchemaIfWrong(failure: Reply, entry: Entry, args: JsonObject): Reply {
  const isWrong =
    SAYS_INVALID.test(failure.text.slice(0, 1000)) || isPlainlyWrong(entry.item.value.inputSchema as JsonObject, args);
  if (!isWrong) return failure;
  const hint = schemaHint(entry);
  const { kind, value, text } = failure;
  if (kind === 'error') return textResult(`Error: ${String(value.message)}\n${hint}`, true);
  const blocks = Array.isArray(value.content) ? membersOf(text).get('content')?.trim().slice(1, -1).trim() : '';
  const content = `[${blocks ? `${blocks},` : ''}${toJsonText({ type: 'text', text: hint })}]`;
  return { kind, value, text: withMembers(text, { content }) };
}
