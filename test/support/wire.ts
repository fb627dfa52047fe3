import { createParser } from 'eventsource-parser';
import { request } from 'undici';
import { until } from './upstreams.ts';

export const STATELESS = { 'x-mcp-session-mode': 'stateless' };

export const message = (method, params = {}, id: unknown = 1) => ({ jsonrpc: '2.0', id, method, params });
export const notification = (method, params = {}) => ({ jsonrpc: '2.0', method, params });
export const toolCall = (name, args = {}, id: unknown = 1) => message('tools/call', { name, arguments: args }, id);
export const initialize = (protocolVersion = '2025-11-25', capabilities = {}) =>
  message('initialize', { protocolVersion, capabilities, clientInfo: { name: 'wire', version: '1' } });

/** Sends what no SDK would, and shows what an SDK would hide. A header set to undefined is left out. */
export function send(url, { method = 'POST', headers = {}, body = undefined as unknown } = {}) {
  return request(url, {
    method,
    headers: { 'content-type': 'application/json', accept: 'application/json, text/event-stream', ...headers },
    body: body?.constructor === Object || Array.isArray(body) ? JSON.stringify(body) : body,
  });
}

/** The whole response. `messages` are those of its JSON or its event stream, and `json` is the last of them. */
export async function exchange(url, options) {
  const { statusCode: status, headers, body } = await send(url, options);
  const text = await body.text();
  const messages = [];
  if (headers['content-type'] === 'text/event-stream') {
    createParser({ onEvent: ({ data }) => data && messages.push(JSON.parse(data)) }).feed(text);
  } else if (text.trim()) messages.push(JSON.parse(text));
  return { status, headers, text, messages, json: messages.at(-1) };
}

export const post = (url, body, headers = {}) => exchange(url, { body, headers });

/** An event stream that is read as it comes. */
export async function openStream(url, options) {
  const { statusCode: status, headers, body } = await send(url, { method: 'GET', ...options });
  const stream = {
    status,
    headers,
    events: [],
    messages: [],
    isClosed: false,
    close: () => body.destroy(),
    /** The first message that fits, once it has come. */
    async find(fits) {
      await until(() => stream.messages.some(fits));
      return stream.messages.find(fits);
    },
  };
  const parser = createParser({
    onEvent(event) {
      stream.events.push(event);
      if (event.event !== 'endpoint' && event.data) stream.messages.push(JSON.parse(event.data));
    },
  });
  const decoder = new TextDecoder();
  body.on('data', (chunk) => parser.feed(decoder.decode(chunk, { stream: true })));
  body.on('error', () => undefined).on('close', () => (stream.isClosed = true));
  return stream;
}

/** A Streamable HTTP session. */
export async function openSession(url, credentials = {}, revision = '2025-11-25', capabilities = {}) {
  const opened = await post(url, initialize(revision, capabilities), credentials);
  if (opened.status !== 200) throw new Error(`No session: ${opened.text}`);
  const headers = { ...credentials, 'mcp-session-id': opened.headers['mcp-session-id'] };
  return {
    headers,
    post: (body, more = {}) => post(url, body, { ...headers, ...more }),
    listen: (more = {}) => openStream(url, { headers: { ...headers, ...more } }),
    end: () => exchange(url, { method: 'DELETE', headers }),
  };
}

/** The body and headers of a request in the modern era. */
export function modernRequest(method, params = {}, capabilities = {}) {
  const _meta = {
    'io.modelcontextprotocol/protocolVersion': '2026-07-28',
    'io.modelcontextprotocol/clientCapabilities': capabilities,
    ...params._meta,
  };
  const headers = { 'mcp-protocol-version': '2026-07-28', 'mcp-method': method, 'mcp-name': params.name ?? params.uri };
  return { method: 'POST', body: message(method, { ...params, _meta }), headers };
}
