import { effect, signal, type Signal } from '@angular/core';
import { streamEvents, type StreamEventsData } from '../api';
import { Failure, type FailureCode } from './failure';

const RETRY_MS = 2000;
const CROWDED_RETRY_MS = 30_000;

const isVisible = signal(!document.hidden);
document.addEventListener('visibilitychange', () => isVisible.set(!document.hidden));

export interface EventHandlers {
  /** The stream has opened. Whatever happened before must be read. */
  opened(): void;
  event(name: string, data: unknown): void;
  /** The role does not allow it. It is not asked for again. */
  refused?(): void;
}

/**
 * Follows the hub's events while `query` gives one, and says whether the stream has been lost.
 * A hidden tab lets go of it, as a browser opens only six connections to a host. Needs an injection context.
 */
export function followEvents(query: () => StreamEventsData['query'], handlers: EventHandlers): Signal<boolean> {
  const isLost = signal(false);

  async function listen(asked: StreamEventsData['query'], stop: AbortSignal): Promise<FailureCode | undefined> {
    let isOpen = false;
    let cause: FailureCode | undefined;
    const { stream } = await streamEvents({
      query: asked,
      signal: stop,
      sseMaxRetryAttempts: 1,
      onSseError: (error) => {
        cause = Failure.of(error).code;
        isLost.set(!isOpen && !stop.aborted && cause !== 'forbidden');
      },
      onSseEvent: ({ event, data }) => {
        if (!event) return;
        if (!isOpen) handlers.opened();
        isOpen = true;
        isLost.set(false);
        handlers.event(event, data);
      },
    });
    while (!(await stream.next()).done);
    return cause;
  }

  async function keepListening(asked: StreamEventsData['query'], stop: AbortSignal): Promise<void> {
    while (!stop.aborted) {
      const cause = await listen(asked, stop);
      if (cause === 'forbidden') {
        handlers.refused?.();
        return;
      }
      await new Promise((resolve) => setTimeout(resolve, cause === 'too_many_requests' ? CROWDED_RETRY_MS : RETRY_MS));
    }
  }

  effect((onCleanup) => {
    const asked = query();
    if (!asked || !isVisible()) return;
    const stop = new AbortController();
    onCleanup(() => {
      stop.abort();
      isLost.set(false);
    });
    void keepListening(asked, stop.signal);
  });
  return isLost.asReadonly();
}
