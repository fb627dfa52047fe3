import { CONTROL, type Launch } from '@toolway/local-socket';
import type { LocalHub } from '../hub/local-hubs.ts';
import { readText, send } from '../hub/send.ts';

const ANSWER_MS = 10_000;

/** How a hub was started. Nothing for one that runs inside another program. */
export async function launchOf({ record }: LocalHub): Promise<Launch | undefined> {
  const response = await send(record, { path: CONTROL.launch, signal: AbortSignal.timeout(ANSWER_MS) });
  const text = await readText(response);
  return response.status === 200 ? (JSON.parse(text) as Launch) : undefined;
}
