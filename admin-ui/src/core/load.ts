import { effect, inject, signal, untracked } from '@angular/core';
import { takeUntilDestroyed } from '@angular/core/rxjs-interop';
import { asyncScheduler, filter, throttleTime } from 'rxjs';
import { Failure, type FailureCode } from './failure';
import { Live, type Topic } from './live';

const RELOAD_GAP_MS = 700;
const MAX_LIMIT = 1000;
/** What was read before still stands during these, but is no answer to another question. */
const PASSING: readonly (FailureCode | undefined)[] = ['unreachable', 'token_refused'];

/** Gives nothing while there is nothing to ask for. Signals that it reads before its first `await` are followed. */
export type Reader<T> = (signal: AbortSignal) => Promise<T> | undefined;

/** Something read from the hub. The value stays while the next is on its way, so that pages do not flicker. */
export class Loaded<T> {
  readonly value = signal<T | undefined>(undefined);
  readonly failure = signal<Failure | undefined>(undefined);
  readonly isLoading = signal(true);
  /** How long the latest read took. */
  lastReadMs = 0;
  private request: AbortController | undefined;
  private isOutdated = false;

  constructor(
    private readonly reader: Reader<T>,
    topics: readonly Topic[],
    private readonly beforeNewQuery?: () => void,
  ) {
    effect((onCleanup) => {
      untracked(() => this.beforeNewQuery?.());
      onCleanup(() => this.request?.abort());
      void this.read(true);
    });
    inject(Live)
      .topics.pipe(
        filter((topic) => topics.includes(topic)),
        throttleTime(RELOAD_GAP_MS, asyncScheduler, { leading: true, trailing: true }),
        takeUntilDestroyed(),
      )
      .subscribe(() => this.reload());
  }

  /** Lets a request that is under way finish first, or a busy hub would never get to answer one. */
  reload(): void {
    if (this.request) this.isOutdated = true;
    else untracked(() => void this.read(false));
  }

  protected async read(isNewQuery: boolean): Promise<void> {
    this.request?.abort();
    const request = (this.request = new AbortController());
    this.isOutdated = false;
    if (isNewQuery) this.isLoading.set(true);
    const began = performance.now();
    const outcome = await Promise.resolve(this.reader(request.signal)).then(
      (value) => ({ value, failure: undefined }),
      (error: unknown) => ({ value: undefined, failure: Failure.of(error) }),
    );
    if (request.signal.aborted) return;
    this.lastReadMs = performance.now() - began;
    if (isNewQuery || !PASSING.includes(outcome.failure?.code)) this.value.set(outcome.value);
    this.failure.set(outcome.failure);
    this.isLoading.set(false);
    this.request = undefined;
    if (this.isOutdated as boolean) this.reload();
  }
}

/** Reads now, when a signal in `reader` changes, and on each of the topics. Needs an injection context. */
export const load = <T>(reader: Reader<T>, ...topics: Topic[]): Loaded<T> => new Loaded(reader, topics);

export interface Page<T> {
  items: T[];
  nextCursor: string | null;
  total?: number;
}

export interface PageQuery {
  limit: number;
  cursor: string | undefined;
}

export async function allPages<T>(read: (query: PageQuery) => Promise<Page<T>>): Promise<T[]> {
  const items: T[] = [];
  let cursor: string | undefined;
  do {
    const page = await read({ limit: MAX_LIMIT, cursor });
    items.push(...page.items);
    cursor = page.nextCursor ?? undefined;
  } while (cursor);
  return items;
}
