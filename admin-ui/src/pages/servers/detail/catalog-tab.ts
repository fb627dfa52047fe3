import { Component, inject, input } from '@angular/core';
import { MatSlideToggle } from '@angular/material/slide-toggle';
import { Router } from '@angular/router';
import { listServerCatalog, type CatalogEntry, type Server } from '../../../api';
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
import { isDescribed, setOverride } from './overrides';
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
          @for (entry of entries.items(); track entry.key) {
            <li class="row line">
              <mat-slide-toggle
                hideIcon
                [aria-label]="t.offer(entry.key)"
                [checked]="entry.enabled"
                [disabled]="!session.can('manage')"
                (change)="flip(server, entry, $event.source)"
              />
              <div class="grow">
                <p>
                  <code class="strong">{{ entry.key }}</code>&ngsp;
                  @if (isDescribed(entry)) {
                    <tw-badge tone="accent">{{ t.overridden }}</tw-badge>
                  }
                </p>
                <p class="muted small clamp">{{ entry.description }}</p>
              </div>
              <tw-row-menu [name]="entry.key" [commands]="commandsOf(server, entry)" />
            </li>
          }
        </ul>
        <tw-empty icon="tool" [heading]="t.nothing" [hint]="server.status.state === 'ready' ? '' : t.nothingHint" />
      </tw-list>
    }
  `,
  host: { class: 'stack' },
  styles: 'li { gap: 14px }',
})
export default class CatalogTab {
  readonly kind = input.required<CatalogEntry['kind']>();
  private readonly router = inject(Router);
  private readonly dialogs = inject(Dialogs);
  private readonly notices = inject(Notices);
  protected readonly t = texts;
  protected readonly page = inject(ServerPage);
  protected readonly session = inject(Session);
  protected readonly url = urlState('q');
  protected readonly isDescribed = isDescribed;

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

  protected commandsOf(server: Server, entry: CatalogEntry): Command[] {
    const { link, queryParams } = trialLink(entry);
    return [
      {
        label: texts.tryIt,
        icon: 'play',
        isOffered: entry.enabled && server.enabled && this.session.can('use'),
        run: () => this.router.navigate([link], { queryParams }),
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
    if (!(await this.notices.attempt(() => setOverride(server, entry, { enabled })))) toggle.checked = !enabled;
  }
}
