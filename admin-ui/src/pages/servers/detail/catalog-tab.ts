import { Component, computed, inject, input } from '@angular/core';
import { MatSlideToggle } from '@angular/material/slide-toggle';
import { Router } from '@angular/router';
import { listServerCatalog, listVersions, type CatalogEntry, type Server } from '../../../api';
import { allPages, load } from '../../../core/load';
import { paged } from '../../../core/paged';
import { Session } from '../../../core/session';
import { urlState } from '../../../core/url-state';
import { Badge } from '../../../kit/badge';
import { Dialogs } from '../../../kit/dialogs';
import { Empty } from '../../../kit/empty';
import { List } from '../../../kit/list';
import { Notices } from '../../../kit/notices';
import { RowMenu, type Command } from '../../../kit/row-menu';
import { Search } from '../../../kit/search';
import { trialLink } from '../../../kit/trial-link';
import { texts } from './detail.texts';
import { OverrideDialog } from './override-dialog';
import { isDescribed, Overrides, readOnlyOverrideOf } from './overrides';
import { ReadOnlyDialog } from './read-only-dialog';
import { ServerPage } from './server-page';

/** What a server offers of one kind, each item with its switch. */
@Component({
  selector: 'tw-catalog-tab',
  imports: [Badge, Empty, List, MatSlideToggle, RowMenu, Search],
  template: `
    <div class="filters">
      <tw-search [label]="t.find" [value]="url.get('q')" (valueChange)="url.set({ q: $event })" />
    </div>
    @if (page.server(); as server) {
      <tw-list class="card flush" [of]="entries" [filters]="url">
        <ul class="items">
          @for (entry of entries.items(); track entry.ownName) {
            <li class="row line">
              <mat-slide-toggle
                hideIcon
                [aria-label]="t.offer(entry.ownName)"
                [checked]="entry.enabled"
                [disabled]="!session.can('manage')"
                (change)="flip(server, entry, $event.source)"
              />
              <div class="grow">
                <p class="row name">
                  <code class="strong">{{ entry.ownName }}</code>
                  @if (held.value()?.has(entry.ownName)) {
                    <tw-badge tone="bad">{{ t.held }}</tw-badge>
                  }
                  @if (readOnlyOverrideOf(server, entry) !== undefined) {
                    <tw-badge tone="accent">{{ t.byAdmin(t.readOnlyChoices[entry.readOnly ? 'yes' : 'no']) }}</tw-badge>
                  } @else if (entry.readOnly) {
                    <tw-badge tone="good">{{ t.readOnly }}</tw-badge>
                  }
                  @if (isDescribed(entry)) {
                    <tw-badge tone="accent">{{ t.overridden }}</tw-badge>
                  }
                </p>
                <p class="muted small clamp">{{ entry.description }}</p>
              </div>
              <tw-row-menu [name]="entry.ownName" [commands]="commandsOf(server, entry)" />
            </li>
          }
        </ul>
        <tw-empty icon="tool" [heading]="t.nothing" [hint]="server.status.state === 'ready' ? '' : t.nothingHint" />
      </tw-list>
    }
  `,
  host: { class: 'stack' },
  styles: 'li { gap: 14px } .name { gap: 2px 8px }',
})
export default class CatalogTab {
  readonly kind = input.required<CatalogEntry['kind']>();
  private readonly router = inject(Router);
  private readonly dialogs = inject(Dialogs);
  private readonly overrides = inject(Overrides);
  private readonly notices = inject(Notices);
  protected readonly t = texts;
  protected readonly page = inject(ServerPage);
  protected readonly session = inject(Session);
  protected readonly url = urlState('q');
  protected readonly isDescribed = isDescribed;
  protected readonly readOnlyOverrideOf = readOnlyOverrideOf;

  protected readonly entries = paged(
    (page, signal) =>
      listServerCatalog({
        path: { ref: this.page.id() },
        query: { ...page, kind: this.kind(), q: this.url.get('q') },
        signal,
      }),
    'change',
    'server',
  );

  private readonly heldCount = computed(() => this.page.server()?.status.held ?? 0);
  protected readonly held = load(async (signal) => {
    const [server, kind] = [this.page.id(), this.kind()];
    if (this.heldCount() === 0 || (kind !== 'tools' && kind !== 'prompts')) return undefined;
    const lists = ([{ waiting: true }, { state: 'rejected' }] as const).map((filter) =>
      allPages((page) => listVersions({ query: { ...page, ...filter, server, kind }, signal })),
    );
    const versions = (await Promise.all(lists)).flat();
    return new Set(versions.filter(({ isHeld, isCurrent }) => isHeld && isCurrent).map(({ name }) => name));
  }, 'change');

  protected commandsOf(server: Server, entry: CatalogEntry): Command[] {
    const { link, queryParams } = trialLink(entry);
    return [
      {
        label: texts.tryIt,
        icon: 'play',
        isOffered: entry.enabled && server.enabled && !this.held.value()?.has(entry.ownName) && this.session.can('use'),
        run: () => this.router.navigate([link], { queryParams }),
      },
      {
        label: texts.history,
        icon: 'history',
        isOffered: entry.kind === 'tools' || entry.kind === 'prompts',
        run: () =>
          this.router.navigate(['/servers', server.id, 'history'], {
            queryParams: { kind: entry.kind, name: entry.ownName },
          }),
      },
      {
        label: texts.sayReadOnly,
        icon: 'lock',
        isOffered: entry.kind === 'tools' && this.session.can('manage'),
        run: () => this.dialogs.open(ReadOnlyDialog, { server, entry }, 460),
      },
      {
        label: texts.describe,
        icon: 'edit',
        isOffered: this.session.can('manage'),
        run: () => this.dialogs.open(OverrideDialog, { server, entry }),
      },
    ];
  }

  protected async flip(server: Server, entry: CatalogEntry, toggle: MatSlideToggle): Promise<void> {
    const enabled = toggle.checked;
    if (!(await this.notices.attempt(() => this.overrides.set(server, entry, { enabled })))) toggle.checked = !enabled;
  }
}
