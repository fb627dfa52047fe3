import { Component, computed, inject } from '@angular/core';
import { MatButton } from '@angular/material/button';
import { listVersions } from '../../api';
import { allPages } from '../../core/load';
import { paged } from '../../core/paged';
import { Session } from '../../core/session';
import { urlState } from '../../core/url-state';
import { Empty } from '../../kit/empty';
import { FailureNote } from '../../kit/failure-note';
import { optionsOf } from '../../kit/forms/select';
import { Submission } from '../../kit/forms/submission';
import { List } from '../../kit/list';
import { PageHeader } from '../../kit/page-header';
import { Pick } from '../../kit/pick';
import { Search } from '../../kit/search';
import { Segments } from '../../kit/segments';
import { suggest } from '../../kit/suggestions';
import { Decisions } from './decisions';
import { texts } from './review.texts';
import { VersionList } from './version-list';

@Component({
  selector: 'tw-review-page',
  imports: [Empty, FailureNote, List, MatButton, PageHeader, Pick, Search, Segments, VersionList],
  template: `
    <tw-page-header [heading]="t.review" [lead]="t.lead">
      @if (!state() && versions.value()?.nextCursor && session.can('manage')) {
        <button
          matButton="outlined"
          type="button"
          disabledInteractive
          [disabled]="submission.isBusy()"
          (click)="approveAll()"
        >
          {{ t.approveEvery(versions.value()?.total ?? 0) }}
        </button>
      }
    </tw-page-header>
    <tw-failure [failure]="submission.failure()" />
    <div class="filters">
      <tw-segments
        [label]="t.show"
        [options]="optionsOf(t.lists)"
        [value]="state() ?? 'waiting'"
        (valueChange)="list.set({ state: $event === 'waiting' ? undefined : $event })"
      />
      <tw-search [label]="t.find" [value]="url.get('q')" (valueChange)="url.set({ q: $event })" />
      <tw-pick
        [label]="t.server"
        [suggest]="suggest.servers"
        [value]="url.get('server')"
        (valueChange)="url.set({ server: $event })"
      />
    </div>
    <tw-list class="card flush" [of]="versions" [filters]="url">
      <tw-version-list [versions]="versions.items()" [areWaiting]="!state()" />
      <tw-empty
        icon="review"
        [heading]="state() ? t.noVersions : t.nothingWaits"
        [hint]="state() ? '' : t.nothingWaitsHint"
      />
    </tw-list>
  `,
  host: { class: 'stack' },
})
export default class ReviewPage {
  private readonly decisions = inject(Decisions);
  protected readonly t = texts;
  protected readonly optionsOf = optionsOf;
  protected readonly suggest = suggest;
  protected readonly session = inject(Session);
  protected readonly submission = new Submission();
  protected readonly url = urlState('q', 'server');
  protected readonly list = urlState('state');
  protected readonly state = computed(() => this.list.oneOf('state', ['rejected', 'approved'] as const));

  private readonly filters = computed(() => ({
    q: this.url.get('q'),
    server: this.url.get('server'),
    state: this.state(),
    waiting: this.state() ? undefined : true,
  }));
  protected readonly versions = paged(
    (page, signal) => listVersions({ query: { ...page, ...this.filters() }, signal }),
    'change',
    'server',
  );

  /** For more than a page holds, as a large server brings when it is added. */
  protected approveAll(): Promise<void> {
    const filters = this.filters();
    return this.submission.run(async () =>
      this.decisions.approve(await allPages((page) => listVersions({ query: { ...page, ...filters } }))),
    );
  }
}
