import { STATUS_CODES } from 'node:http';
import { describeError, ProxyError } from '@toolway/environment';
import { connectionLost, Failure } from './failure.ts';
import { TransportError } from './transport.ts';

const NOT_CONNECTED = /^(ECONNREFUSED|ENOTFOUND|EAI_AGAIN|EHOSTUNREACH|ENETUNREACH|UND_ERR_CONNECT_TIMEOUT)$/;
const UNTRUSTED = /CERT|^UNABLE_TO_/;
const NO_TLS = /^(ERR_SSL_|ERR_TLS_|EPROTO$)/;

const CHECK_CREDENTIALS = 'Check the credentials in "headers".';
const CHECK_ADDRESS = 'Check the path in "url", and "type".';
const REMEDIES: Record<number, string> = {
  401: CHECK_CREDENTIALS,
  403: CHECK_CREDENTIALS,
  404: CHECK_ADDRESS,
  405: CHECK_ADDRESS,
  407: 'Check the credentials in HTTP_PROXY and HTTPS_PROXY.',
  508: 'Check that "url" does not lead back to this hub.',
};

/** Why no connection could be made; undefined for an error on a connection that was made. */
export function unreachable(error: unknown, { host }: URL): Failure | undefined {
  const { code, syscall } = error as NodeJS.ErrnoException;
  const reason = describeError(error).trim();
  if (error instanceof ProxyError) return new Failure('unreachable', `Cannot reach ${host}: ${reason}.`, error.remedy);
  if (NOT_CONNECTED.test(code ?? '') || syscall === 'connect' || error instanceof AggregateError) {
    const what = code === 'ECONNREFUSED' ? `connection refused (${reason})` : reason;
    return new Failure(
      'unreachable',
      `Cannot reach ${host}: ${what}.`,
      'Check that the server is running and that "url" is right.',
    );
  }
  if (UNTRUSTED.test(code ?? '')) {
    const remedy = 'For a private CA, name its file in NODE_EXTRA_CA_CERTS.';
    return new Failure('tls', `The TLS certificate of ${host} is not accepted: ${reason}.`, remedy);
  }
  if (!NO_TLS.test(code ?? '')) return undefined;
  return new Failure('tls', `TLS with ${host} failed (${String(code)}).`, 'Check that it serves https.');
}

export function statusError(status: number, body: string): TransportError {
  const summary = `The server answered HTTP ${`${status} ${STATUS_CODES[status] ?? ''}`.trim()}.`;
  // A web page says nothing that its status does not.
  const quote = /^\s*(<|$)/.test(body) ? '' : ` It said: "${body.trim().replace(/\s+/g, ' ')}".`;
  const remedy = REMEDIES[status] ?? "Check the server's own log.";
  const code = remedy === CHECK_CREDENTIALS ? 'unauthorized' : 'http_error';
  return new TransportError(summary, new Failure(code, summary + quote, remedy), status);
}

export const brokenError = (error: unknown): TransportError =>
  new TransportError(
    'The connection to the server broke before it answered.',
    connectionLost(`The request to the server failed: ${describeError(error)}.`),
  );

export const notMcpError = (type: string): TransportError =>
  new TransportError(
    'The server ended its response without a reply.',
    new Failure('protocol', `The server's response (${type || 'no content type'}) held no MCP reply.`, CHECK_ADDRESS),
  );
