import { computed, inject, Injectable, signal } from '@angular/core';
import { asyncScheduler, filter, Subject, throttleTime } from 'rxjs';
import type { HubStatus } from '../api';
import { followEvents } from './follow-events';
import { Session } from './session';

/**
 * The configuration has changed, a server's state or lists have, calls were made, or the hub's status is new.
 * `totals` is `calls` at a pace that suits figures which are costly to read.
 * `tick` is for what has no event, such as memory figures.
 */
export type Topic = 'change' | 'server' | 'calls' | 'status' | 'totals' | 'tick';
const TICK_MS = 10_000;
const TOTALS_GAP_MS = 5000;
const REPLICAS_AGREE_MS = 2000;
const TOPICS: readonly Topic[] = ['change', 'server', 'calls', 'status'];

/** What happens on the hub, for those whose role may observe it. */
@Injectable({ providedIn: 'root' })
export class Live {
  private readonly session = inject(Session);
  private readonly mayObserve = computed(() => this.session.can('observe'));
  private readonly latest = signal<HubStatus | undefined>(undefined);

  readonly topics = new Subject<Topic>();
  readonly status = computed(() => (this.mayObserve() ? this.latest() : undefined));
  /** As choices of a filter. None while there is only one. */
  readonly replicas = computed(() => {
    const all = this.status()?.replicas ?? [];
    return all.length > 1 ? all.map(({ name }) => ({ value: name, label: name })) : [];
  });
  readonly isLost = followEvents(() => (this.mayObserve() ? {} : undefined), {
    opened: () => TOPICS.forEach((topic) => this.topics.next(topic)),
    // The role has changed, and the shell reads it again.
    refused: () => this.changed(),
    event: (name, data) => {
      if (name === 'status') this.latest.set(data as HubStatus);
      this.topics.next(name as Topic);
    },
  });

  constructor() {
    this.topics
      .pipe(
        filter((topic) => topic === 'calls'),
        throttleTime(TOTALS_GAP_MS, asyncScheduler, { leading: true, trailing: true }),
      )
      .subscribe(() => this.topics.next('totals'));
    setInterval(() => {
      if (!document.hidden) this.topics.next('tick');
    }, TICK_MS);
  }

  /** After a write of our own, which a member hears of in no other way. */
  changed(): void {
    this.topics.next('change');
    // That read may come to a replica which does not have the change yet.
    if (!this.mayObserve()) setTimeout(() => this.topics.next('change'), REPLICAS_AGREE_MS);
  }
}
