import type { IncomingHttpHeaders } from 'node:http';
import type { Readable } from 'node:stream';

/** A local socket, or the address of a hub with its BASE_PATH. */
export type Address = { readonly socket: string } | { readonly url: string };

export interface Outgoing {
  method?: string;
  path: string;
  headers?: Record<string, string>;
  body?: string | undefined;
  signal?: AbortSignal | undefined;
}

export interface Incoming {
  status: number;
  headers: IncomingHttpHeaders;
  body: Readable;
}

const LOOPBACK = /^((.+\.)?localhost|127(\.\d+){3}|\[::1])$/;
const PROXY_VARIABLES = ['HTTP_PROXY', 'HTTPS_PROXY', 'http_proxy', 'https_proxy'];

/** Whether nothing listens there, and so nothing has been sent. */
export const isRefusal = (error: unknown): boolean =>
  ['ENOENT', 'ECONNREFUSED'].includes((error as NodeJS.ErrnoException).code ?? '');

/** Whether something listens there but takes no more connections. Nothing has been sent then either. */
export const isBusy = (error: unknown): boolean => (error as NodeJS.ErrnoException).code === 'EAGAIN';

async function sendThroughProxy(url: URL, { method = 'GET', headers, body, signal }: Outgoing): Promise<Incoming> {
  const { EnvHttpProxyAgent, request } = await import('undici');
  const dispatcher = new EnvHttpProxyAgent({ proxyTunnel: false, headersTimeout: 0, bodyTimeout: 0, pipelining: 0 });
  const response = await request(url, { method, headers, body, signal, dispatcher });
  return { status: response.statusCode, headers: response.headers, body: response.body };
}

/** One request. The caller must read or destroy the body. */
export function send(address: Address, outgoing: Outgoing): Promise<Incoming> {
  const { method, path, headers, body, signal } = outgoing;
  // For a host name, Node would compile its pattern for IPv6, which takes a tenth of a short command's time.
  const url = new URL('url' in address ? address.url + path : `http://127.0.0.1${path}`);
  if (!LOOPBACK.test(url.hostname) && PROXY_VARIABLES.some((name) => process.env[name])) {
    return sendThroughProxy(url, outgoing);
  }
  // An `import` of these modules would load `WebSocket` with all of undici, which doubles the time of a short command.
  const { request } =
    url.protocol === 'https:' ? process.getBuiltinModule('node:https') : process.getBuiltinModule('node:http');
  // A local connection costs nothing, and one that is kept may be closed by the hub while a module loads.
  const local = 'socket' in address && { socketPath: address.socket, agent: false };
  return new Promise((resolve, reject) => {
    request(url, { method, headers, signal, ...local }, (response) =>
      resolve({ status: response.statusCode ?? 0, headers: response.headers, body: response }),
    )
      .on('error', reject)
      .end(body);
  });
}

export async function readText({ body }: Incoming): Promise<string> {
  const chunks: Buffer[] = [];
  for await (const chunk of body) chunks.push(chunk as Buffer);
  return Buffer.concat(chunks).toString();
}
