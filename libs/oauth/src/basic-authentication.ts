import type { ClientAuth } from 'openid-client';

/** What a server that unescapes would otherwise misread. */
const AMBIGUOUS = /[%&+:]|[^!-~]/gu;

/**
 * RFC 6749, 2.3.1, has the id and the secret escaped, and not every server unescapes them. The SDK escapes nothing, and
 * openid-client even "-", "_" and ".". With as few escapes as may be, most secrets work at both kinds of server.
 */
export function setBasic(headers: Headers, clientId: string, secret: string): void {
  const pair = [clientId, secret].map((text) => text.replace(AMBIGUOUS, encodeURIComponent));
  headers.set('authorization', `Basic ${btoa(pair.join(':'))}`);
}

/** The same, as openid-client takes it. */
export const basicOf =
  (secret = ''): ClientAuth =>
  (_server, client, _body, headers) =>
    setBasic(headers, client.client_id, secret);
