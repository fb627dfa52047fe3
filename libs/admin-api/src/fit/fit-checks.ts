import { isJsonObject, type JsonObject } from '@toolway/protocol';
import { MODEL_NAME, type ClientLimits } from './client-limits.ts';
import type { FitCheck, FitQuery } from './fit.schema.ts';

const MAX_NAMED = 100;
const FEWER = 'Connect to its $smart address, which lists three tools, or make a group that selects fewer.';
const BY_SMART = 'Connect to its $smart address, where schemas travel as results and reach the model whole.';

/** What a client is sent. */
export interface Listed {
  readonly tools: readonly (JsonObject & { readonly name: string })[];
  readonly tokens: number;
  readonly instructions: string;
}

type Tool = Listed['tools'][number];

const bytesOf = (text: unknown): number => (typeof text === 'string' ? Buffer.byteLength(text) : 0);

/** With a schema as its value, since without `true` or `false` the model loses nothing. */
const saysSomething = (schema: unknown, keyword: string): boolean =>
  typeof schema === 'object' &&
  schema !== null &&
  Object.entries(schema).some(
    ([key, value]) =>
      (key === keyword && isJsonObject(value) && Object.keys(value).length > 0) || saysSomething(value, keyword),
  );

function total(check: FitCheck['check'], measured: number, limit: number, unit: string, remedy: string): FitCheck {
  const passed = measured <= limit;
  return {
    check,
    passed,
    measured,
    limit,
    toolCount: 0,
    tools: [],
    detail: `${measured} ${unit}, of ${limit} at most.`,
    remedy: passed ? '' : remedy,
  };
}

function faulty(check: FitCheck['check'], found: readonly Tool[], fault: string, remedy: string): FitCheck {
  const { length: toolCount } = found;
  const tools = found.slice(0, MAX_NAMED).map(({ name }) => name);
  const detail = `${toolCount === 0 ? 'No tool has' : toolCount === 1 ? '1 tool has' : `${toolCount} tools have`} ${fault}.`;
  return {
    check,
    passed: toolCount === 0,
    measured: toolCount,
    limit: null,
    toolCount,
    tools,
    detail,
    remedy: toolCount === 0 ? '' : remedy,
  };
}

export function checksOf(
  { tools, tokens, instructions }: Listed,
  limits: ClientLimits,
  { serverName, maxTokens }: FitQuery,
): FitCheck[] {
  const longest = (
    check: FitCheck['check'],
    lengthOf: (tool: Tool) => number,
    limit: number,
    fault: string,
    remedy: string,
  ): FitCheck => ({
    ...faulty(
      check,
      tools.filter((tool) => lengthOf(tool) > limit),
      fault,
      remedy,
    ),
    measured: tools.reduce((max, tool) => Math.max(max, lengthOf(tool)), 0),
    limit,
  });
  const nameLength = (limits.nameLength ?? MODEL_NAME.length) - (limits.countsServerName ? serverName.length : 0);
  const shorter = `Set maxNameLength to ${nameLength}, or give the server a short alias in a group${limits.countsServerName ? ', or the hub a shorter name in the client' : ''}. A server's own endpoint shortens no name, so connect through a group.`;
  const { textBytes, strips, skipsAtTop } = limits;
  const hasAtTop = ({ inputSchema }: Tool): boolean =>
    isJsonObject(inputSchema) && (skipsAtTop ?? []).some((keyword) => keyword in inputSchema);
  return [
    limits.tools !== undefined && total('tool-count', tools.length, limits.tools, 'tools', FEWER),
    total('tokens', tokens, maxTokens, 'tokens in the list', FEWER),
    longest('name-length', ({ name }) => name.length, nameLength, `a name of over ${nameLength} characters`, shorter),
    faulty(
      'name-characters',
      tools.filter(({ name }) => !MODEL_NAME.pattern.test(name)),
      'a name with more than letters, digits, "_" and "-"',
      'Connect through a group, which makes names legal, and keep "." out of nameSeparator.',
    ),
    textBytes !== undefined &&
      longest(
        'description-length',
        ({ description }) => bytesOf(description),
        textBytes,
        `a description that the client cuts at ${textBytes} bytes`,
        "Give it a shorter description in the server's overrides.",
      ),
    textBytes !== undefined &&
      total(
        'instructions-length',
        bytesOf(instructions),
        textBytes,
        'bytes of instructions',
        'The client cuts the rest. Connect to a group of fewer servers, or to the $smart address.',
      ),
    skipsAtTop !== undefined &&
      faulty(
        'schema-skipped',
        tools.filter(hasAtTop),
        `${skipsAtTop.join(', ')} at the top of a schema, for which older versions of the client skip it`,
        `Update the client. Or: ${BY_SMART}`,
      ),
    strips !== undefined &&
      faulty(
        'schema-stripped',
        tools.filter(({ inputSchema }) => strips.some((keyword) => saysSomething(inputSchema, keyword))),
        `a schema that loses its ${strips.join(', ')} in this client`,
        BY_SMART,
      ),
  ].filter((check) => check !== false);
}
