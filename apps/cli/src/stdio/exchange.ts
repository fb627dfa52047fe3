import { setTimeout as sleep } from 'node:timers/promises';
import { isJsonObject, oneLine, type JsonText } from '@toolway/protocol';
import { eventsIn } from '../hub/events.ts';
import { parsedOrNothing, Refusal, refusalOf } from '../hub/refusal.ts';
import { readText, type Incoming } from '../hub/send.ts';
import { RETRY_MS, type Route } from './route.ts';

/** Long enough for a restart of the hub. */
const AWAY_MS = 20_000;

/** The messages in a response, as source text. `onEventId` learns where a stream would have to resume. */
export async function* messagesIn(response: Incoming, onEventId?: (id: string) => void): AsyncGenerator<JsonText> {
  if (!response.headers['content-type']?.startsWith('text/event-stream')) {
    const text = (await readText(response)).trim();
    if (text) yield oneLine(text);
    return;
  }
  for await (const { id, data } of eventsIn(response.body)) {
    if (id) onEventId?.(id);
    if (data) yield oneLine(data);
  }
}

/** The modern era gives some errors an HTTP status, and they are answers like any other. */
function isAnswer(text: string): boolean {
  const body = parsedOrNothing(text);
  return isJsonObject(body) && body.jsonrpc === '2.0' && body.id != null;
}

/** Posts one message or batch. Throws a `CommandError` if the hub cannot be reached, or turns the request away. */
export async function post(route: Route, body: JsonText, headers: Record<string, string>, signal: AbortSignal) {
  const deadline = performance.now() + AWAY_MS;
  for (;;) {
    const response = await route.send({ method: 'POST', body, headers, signal }, AWAY_MS);
    if (response.status < 300) return { headers: response.headers, messages: messagesIn(response) };
    const text = await readText(response);
    if (isAnswer(text)) return { headers: response.headers, messages: [oneLine(text)] };
    const refusal = refusalOf(response, text, route.label);
    // A hub that is stopping has run nothing of the request.
    if (!(refusal instanceof Refusal && refusal.code === 'not_ready') || performance.now() > deadline) throw refusal;
    await sleep(RETRY_MS, undefined, { signal });
  }
}

/** The last message, for a request of the bridge's own. */
export async function lastOf(messages: AsyncIterable<JsonText> | JsonText[]): Promise<JsonText | undefined> {
  let last: JsonText | undefined;
  for await (const message of messages) last = message;
  return last;
}
