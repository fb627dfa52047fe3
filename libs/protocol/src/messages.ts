import {
  elementsOf,
  holdsMoreValuesThan,
  isJsonObject,
  membersOf,
  nestsDeeperThan,
  oneLine,
  parseJson,
  toJsonText,
  type JsonObject,
  type JsonText,
} from './json-text.ts';
import { RpcCode, RpcError } from './rpc-error.ts';

/** A JSON object twice over: parsed, to read, and as source text, to pass on. */
export interface Payload {
  readonly value: JsonObject;
  readonly text: JsonText;
}

/** The answer to a request: its `result` or its `error`. */
export interface Reply extends Payload {
  readonly kind: 'result' | 'error';
}

export interface Request {
  readonly kind: 'request';
  readonly id: JsonText;
  readonly method: string;
  readonly params: Payload;
}

export interface Notification {
  readonly kind: 'notification';
  readonly method: string;
  readonly params: Payload;
}

export interface Response extends Reply {
  readonly id: JsonText;
}

/** Text that is no JSON-RPC message, with the error that its sender is owed. */
interface Invalid {
  readonly kind: 'invalid';
  readonly id: JsonText;
  readonly error: RpcError;
  /** It is a broken response, rather than a broken request or foreign JSON that happens to have an `id`. */
  readonly claimsToAnswer?: true;
}

export type Message = Request | Notification | Response | Invalid;

const BATCH = /^\s*\[/;
const MAX_BATCH = 100;
const NO_PARAMS: Payload = { value: Object.freeze({}), text: '{}' };

function invalid(cause: string, id: JsonText = 'null', code: number = RpcCode.InvalidRequest): Invalid {
  return { kind: 'invalid', id, error: new RpcError(code, cause) };
}

function classify(value: unknown, text: JsonText): Message {
  if (!isJsonObject(value)) return invalid('A JSON-RPC message must be an object.');
  const members = membersOf(text);
  const id = typeof value.id === 'string' || typeof value.id === 'number' ? members.get('id') : undefined;
  if (value.jsonrpc !== '2.0') return invalid('"jsonrpc" must be "2.0".', id);

  if ('method' in value) {
    const { method } = value;
    if (typeof method !== 'string') return invalid('"method" must be a string.', id);
    if ('id' in value && id === undefined) return invalid('"id" must be a string or a number.');
    let params = NO_PARAMS;
    if (isJsonObject(value.params)) params = { value: value.params, text: members.get('params') ?? '{}' };
    else if (value.params != null) return invalid('"params" must be an object.', id);
    return id === undefined ? { kind: 'notification', method, params } : { kind: 'request', id, method, params };
  }

  const kind = value.error == null ? 'result' : 'error';
  const payload = value[kind];
  if (!isJsonObject(payload)) {
    return { ...invalid('A message needs a "method", or an object as "result" or "error".', id), claimsToAnswer: true };
  }
  return { kind, id: id ?? 'null', value: payload, text: members.get(kind) ?? '{}' };
}

/** Reads one message, or a batch of them. Never throws: what cannot be read comes back as `invalid`. */
export function parseMessage(source: string, maxDepth = Infinity): Message | Message[] {
  if (nestsDeeperThan(source, maxDepth)) {
    return invalid(`The message nests deeper than ${maxDepth} levels (setting limits.jsonDepth).`);
  }
  if (BATCH.test(source) && holdsMoreValuesThan(source, MAX_BATCH, () => true)) {
    return invalid(`A batch may hold ${MAX_BATCH} messages at most.`);
  }
  let value: unknown;
  try {
    value = parseJson(source);
  } catch (error) {
    return invalid(`The message is not valid JSON: ${(error as Error).message}`, 'null', RpcCode.ParseError);
  }
  const text = oneLine(source);
  if (!Array.isArray(value)) return classify(value, text);
  if (value.length === 0) return invalid('A batch must not be empty.');
  return elementsOf(text).map((element, index) => classify(value[index], element));
}

export const resultOf = (value: JsonObject): Reply => ({ kind: 'result', value, text: toJsonText(value) });

export const errorOf = (error: RpcError): Reply => ({ kind: 'error', value: error.toJSON(), text: toJsonText(error) });

export const requestText = (id: JsonText, method: string, params: JsonText): JsonText =>
  `{"jsonrpc":"2.0","id":${id},"method":${toJsonText(method)},"params":${params}}`;

export const notificationText = (method: string, params?: JsonText): JsonText =>
  `{"jsonrpc":"2.0","method":${toJsonText(method)}${params === undefined ? '' : `,"params":${params}`}}`;

export const responseText = (id: JsonText, reply: Pick<Reply, 'kind' | 'text'>): JsonText =>
  `{"jsonrpc":"2.0","id":${id},"${reply.kind}":${reply.text}}`;
