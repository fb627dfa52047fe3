import { computed, signal, untracked } from '@angular/core';
import type { Topic } from './live';
import { Loaded, type Page, type PageQuery } from './load';

const PAGE_SIZE = 50;

export type PageReader<T> = (query: PageQuery, signal: AbortSignal) => Promise<Page<T>> | undefined;

/** So that Back and a reload return to the same page. */
const cursorsInHistory = (): string[] => (history.state as { cursors?: string[] } | null)?.cursors ?? [];

/** One page of a list at a time, so a list of any length costs the same. A new filter goes back to the first. */
export class Paged<T> extends Loaded<Page<T>> {
  readonly items = computed(() => this.value()?.items ?? []);
  /** How many items come before this page. */
  readonly offset = computed(() => this.cursors().length * this.limit);

  constructor(
    reader: PageReader<T>,
    topics: readonly Topic[],
    private readonly limit = PAGE_SIZE,
    private readonly cursors = signal(cursorsInHistory()),
  ) {
    let isFirst = true;
    super(
      (stop) => reader({ limit, cursor: untracked(cursors).at(-1) }, stop),
      topics,
      () => {
        if (!isFirst) cursors.set([]);
        isFirst = false;
      },
    );
  }

  next(): Promise<void> {
    const cursor = this.value()?.nextCursor;
    return this.turnTo(cursor && !this.isLoading() ? [...this.cursors(), cursor] : this.cursors());
  }

  previous(): Promise<void> {
    return this.turnTo(this.cursors().slice(0, -1));
  }

  private turnTo(cursors: string[]): Promise<void> {
    this.cursors.set(cursors);
    history.replaceState({ ...(history.state as object), cursors }, '');
    return this.read(true);
  }
}

/** As `load`, for a list with pages. */
export const paged = <T>(reader: PageReader<T>, ...topics: Topic[]): Paged<T> => new Paged(reader, topics);
