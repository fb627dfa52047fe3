import { HubError } from '@toolway/access';
import type { EventStream } from '@toolway/mcp-transport';
import { parseJson, toJsonText, type JsonText } from '@toolway/protocol';
import { problemOf } from '@toolway/rest';
import { progressSchema } from './catalog.schema.ts';

/** Passes on a notification if it is progress. A client that has fallen behind goes without. */
export function sendProgress(stream: EventStream, method: string, params: JsonText): void {
  if (method !== 'notifications/progress' || stream.isBehind) return;
  const { data } = progressSchema.safeParse(parseJson(params));
  if (data) stream.send(toJsonText(data), undefined, 'progress');
}

/** Ends the stream with its one `result` or `problem`. */
export async function sendOutcome(stream: EventStream, result: Promise<JsonText>): Promise<void> {
  try {
    stream.send(await result, undefined, 'result');
  } catch (error) {
    if (!(error instanceof HubError)) throw error;
    stream.send(toJsonText(problemOf(error)), undefined, 'problem');
  }
  stream.end();
}
