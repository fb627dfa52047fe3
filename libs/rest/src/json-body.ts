import { isUtf8 } from 'node:buffer';
import { can, HubError } from '@toolway/access';
import { holdsMoreValuesThan, nestsDeeperThan } from '@toolway/protocol';
import { readBody } from './read-body.ts';
import type { RestRequest } from './rest-request.ts';

const MAX_BYTES = 16 * 2 ** 20;
const MAX_PUBLIC_BYTES = 16 * 2 ** 10;
const MAX_DEPTH = 256;
/** Each faulty value costs validation about 10 µs and 1 kB, on the thread that relays calls. */
const MAX_VALUES = { admin: 100_000, other: 5000 };

/** What is inside a call's arguments is relayed unread, and does not count. */
const isRelayed = (key?: string): boolean => key === '"arguments"';

/** Reads the body, if there is one. It comes after the guard, so a stranger can make the hub read very little. */
export async function takeJsonBody(request: RestRequest): Promise<void> {
  const { headers, account } = request;
  if (!Number(headers['content-length']) && !headers['transfer-encoding']) {
    // A script whose variable is unset must not reset an item to its defaults, or be told that it has changed it.
    if (request.method === 'PUT')
      throw new HubError('invalid_request', 'The body is empty. For the defaults, send {}.');
    if (request.method === 'PATCH')
      throw new HubError('invalid_request', 'The body is empty. Send the fields to change.');
    return;
  }
  const bytes = await readBody(request.raw, account ? MAX_BYTES : MAX_PUBLIC_BYTES, '');
  if (!isUtf8(bytes)) throw new HubError('invalid_request', 'The body is not UTF-8.');
  const text = new TextDecoder().decode(bytes);
  if (nestsDeeperThan(text, MAX_DEPTH)) {
    throw new HubError('invalid_request', `The body nests deeper than the limit of ${MAX_DEPTH} levels.`);
  }
  const maxValues = account && can(account, 'manage') ? MAX_VALUES.admin : MAX_VALUES.other;
  if (holdsMoreValuesThan(text, maxValues, isRelayed)) {
    throw new HubError('request_too_large', `The body has more than ${maxValues} values.`);
  }
  try {
    request.body = JSON.parse(text);
  } catch (error) {
    // V8's message may quote the text, secrets and all.
    const place = /at position \d+( \(line \d+ column \d+\))?$/.exec(String(error))?.[0];
    throw new HubError('invalid_request', `The body is not JSON${place ? ` ${place}` : ''}.`);
  }
  request.bodyText = text;
  // The client can make its body take minutes.
  if (account && !(await account.isCurrent())) throw new HubError('token_refused', 'The token is no longer valid.');
}
