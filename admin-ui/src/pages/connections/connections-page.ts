import { Component, computed, inject } from '@angular/core';
import { finishConnectionSignIn, getConnection, listConnections } from '../../api';
import { Failure } from '../../core/failure';
import { Live } from '../../core/live';
import { load } from '../../core/load';
import { paged } from '../../core/paged';
import { serverAnswer } from '../../core/server-answer';
import { urlState } from '../../core/url-state';
import { Callout } from '../../kit/callout';
import { Empty } from '../../kit/empty';
import { FailureNote } from '../../kit/failure-note';
import { Submission } from '../../kit/forms/submission';
import { List } from '../../kit/list';
import { LoadState } from '../../kit/load-state';
import { PageHeader } from '../../kit/page-header';
import { Search } from '../../kit/search';
import { ConnectionCard } from './connection-card';
import { texts } from './connections.texts';

@Component({
  selector: 'tw-connections-page',
  imports: [Callout, ConnectionCard, Empty, FailureNote, List, LoadState, PageHeader, Search],
  template: `
    <tw-page-header [heading]="t.myConnections" [lead]="t.lead" />
    <tw-failure [failure]="finishing.failure()" />
    @if (front.get('server'); as name) {
      @if (askedFor.failure()?.code === 'not_found') {
        <tw-callout tone="warn" role="alert">{{ t.unknown(name) }}</tw-callout>
      } @else {
        <tw-load-state [of]="askedFor" />
      }
    }
    @if (askedFor.value(); as connection) {
      <tw-connection-card isAskedFor [connection]="connection" />
    }
    @if (!finishing.isBusy() && !isAlone()) {
      <div class="filters">
        <tw-search [label]="t.find" [value]="url.get('q')" (valueChange)="url.set({ q: $event })" />
      </div>
      <tw-list [of]="connections" [filters]="url" [class.card]="connections.value()?.items?.length === 0">
        <div class="stack">
          @for (connection of others(); track connection.server) {
            <tw-connection-card [connection]="connection" />
          }
        </div>
        <tw-empty icon="connection" [heading]="t.empty" [hint]="t.emptyHint" />
      </tw-list>
    }
  `,
  host: { class: 'stack narrow', '[attr.aria-busy]': 'finishing.isBusy()' },
})
export default class ConnectionsPage {
  private readonly live = inject(Live);
  protected readonly t = texts;
  protected readonly url = urlState('q');
  protected readonly front = urlState('server');
  protected readonly finishing = new Submission();

  protected readonly askedFor = load((signal) => {
    const ref = this.front.get('server');
    return ref === undefined ? undefined : getConnection({ path: { ref }, signal });
  }, 'change');
  protected readonly connections = paged(
    (page, signal) => listConnections({ query: { ...page, q: this.url.get('q') }, signal }),
    'change',
  );
  protected readonly others = computed(() =>
    this.connections.items().filter(({ server }) => server !== this.front.get('server')),
  );
  /** There is nothing but the one in front. */
  protected readonly isAlone = computed(
    () => !this.url.isSet() && this.connections.value()?.total === 1 && this.others().length === 0,
  );

  constructor() {
    const query = serverAnswer.read();
    if (query !== undefined) void this.finishing.run(() => this.finish(query));
  }

  private async finish(query: string): Promise<void> {
    serverAnswer.clear();
    const { server } = await finishConnectionSignIn({ body: { query } }).catch((error: unknown) => {
      // It is handed in again after the sign-in that now follows.
      if (Failure.of(error).code === 'token_refused') serverAnswer.write(query);
      throw error;
    });
    this.front.set({ server });
    this.live.changed();
  }
}
