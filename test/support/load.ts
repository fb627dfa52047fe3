import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { textOf } from './hub.ts';
import { times } from './supervision.ts';
import { toolCall } from './wire.ts';

/**
 * Callers that each echo a text of their own, over and over, until they are stopped.
 * `senders` post a message, one for each caller. Times are those of `performance.now()`.
 */
export function startLoad(senders: ((message: object) => Promise<unknown>)[], tool: string, pauseMs = 20) {
  let isOver = false;
  const answered: string[] = [];
  const failures = [];
  const callers = times(senders.length, async (caller) => {
    while (!isOver) {
      const [text, beganAt] = [randomUUID(), performance.now()];
      const response = await senders[caller](toolCall(tool, { text }, text)).catch((error) => ({ text: `${error}` }));
      if (response.json?.result && textOf(response.json.result) === text) answered.push(text);
      else failures.push({ text, beganAt, status: response.status, said: response.text.slice(0, 300) });
      await sleep(pauseMs);
    }
  });
  return { answered, failures, stop: () => ((isOver = true), Promise.all(callers)) };
}
