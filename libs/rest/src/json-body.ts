import { HubError } from '@toolway/access';
import { nestsDeeperThan } from '@toolway/protocol';
import { readBody } from './read-body.ts';
import type { RestRequest } from './rest-request.ts';

const MAX_BYTES = 16 * 2 ** 20;
const MAX_PUBLIC_BYTES = 16 * 2 ** 10;
const MAX_DEPTH = 256;

/** Reads the body, if there is one. It comes after the guard, so a stranger can make the hub read very little. */
export async function takeJsonBody(request: RestRequest): Promise<void> {
  const { headers, account } = request;
  if (!Number(headers['content-length']) && !headers['transfer-encoding']) return;
  const text = new TextDecoder().decode(await readBody(request.raw, account ? MAX_BYTES : MAX_PUBLIC_BYTES, ''));
  if (nestsDeeperThan(text, MAX_DEPTH)) {
    throw new HubError('invalid_request', `The body nests deeper than the limit of ${MAX_DEPTH} levels.`);
  }
  try {
    request.body = JSON.parse(text);
  } catch (error) {
    // V8's message may quote the text, secrets and all.
    const place = /\(line \d+ column \d+\)/.exec(String(error))?.[0];
    throw new HubError('invalid_request', `The body is not JSON${place ? ` ${place}` : ''}.`);
  }
  request.bodyText = text;
  // The client can make its body take minutes.
  if (account && !(await account.isCurrent())) throw new HubError('token_refused', 'The token is no longer valid.');
}
