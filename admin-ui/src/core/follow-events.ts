import { effect, signal, type Signal } from '@angular/core';
import { streamEvents, type StreamEventsData } from '../api';

const RETRY_MS = 2000;

const isVisible = signal(!document.hidden);
document.addEventListener('visibilitychange', () => isVisible.set(!document.hidden));

export interface EventHandlers {
  /** The stream has opened. Whatever happened before must be read. */
  opened(): void;
  event(name: string, data: unknown): void;
}

/**
 * Follows the hub's events while `query` gives one, and says whether the stream has been lost.
 * A hidden tab lets go of it, as a browser opens only six connections to a host. Needs an injection context.
 */
export function followEvents(query: () => StreamEventsData['query'], handlers: EventHandlers): Signal<boolean> {
  const isLost = signal(false);

  async function listen(asked: StreamEventsData['query'], stop: AbortSignal): Promise<void> {
    let isOpen = false;
    const { stream } = await streamEvents({
      query: asked,
      signal: stop,
      sseMaxRetryAttempts: 1,
      onSseError: () => isLost.set(!isOpen && !stop.aborted),
      onSseEvent: ({ event, data }) => {
        if (!event) return;
        if (!isOpen) handlers.opened();
        isOpen = true;
        isLost.set(false);
        handlers.event(event, data);
      },
    });
    while (!(await stream.next()).done);
  }

  async function keepListening(asked: StreamEventsData['query'], stop: AbortSignal): Promise<void> {
    while (!stop.aborted) {
      await listen(asked, stop);
      await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
    }
  }

  effect((onCleanup) => {
    const asked = query();
    if (!asked || !isVisible()) return;
    const stop = new AbortController();
    onCleanup(() => stop.abort());
    void keepListening(asked, stop.signal);
  });
  return isLost.asReadonly();
}
