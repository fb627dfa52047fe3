import { Component, computed, ElementRef, inject, input } from '@angular/core';
import { MatButton, MatIconButton } from '@angular/material/button';
import { format } from '../core/format';
import type { Page } from '../core/load';
import type { Paged } from '../core/paged';
import { defineTexts } from '../core/texts';
import type { UrlState } from '../core/url-state';
import { Empty } from './empty';
import { Icon } from './icon';
import { LoadState, type Loadable } from './load-state';

const texts = defineTexts(
  {
    noMatch: 'Nothing matches',
    noMatchHint: 'Try other words, or fewer filters.',
    clear: 'Clear the filters',
    previous: 'Previous page',
    next: 'Next page',
    ofTotal: (range: string, total: string) => `${range} of ${total}`,
  },
  {
    noMatch: '没有匹配项',
    noMatchHint: '请换个关键词，或减少筛选条件。',
    clear: '清除筛选',
    previous: '上一页',
    next: '下一页',
    ofTotal: (range, total) => `${range}，共 ${total} 项`,
  },
);

type Source = Loadable & Pick<Paged<unknown>, 'offset' | 'next' | 'previous'> & { value(): Page<unknown> | undefined };

/** The states of a list, and its pager. Its content is the list itself, and a `tw-empty` for when there is none. */
@Component({
  selector: 'tw-list',
  imports: [Empty, Icon, LoadState, MatButton, MatIconButton],
  template: `
    <tw-load-state [of]="of()" />
    @if (page(); as page) {
      @if (page.items.length) {
        <div class="body" [class.stale]="of().isLoading()"><ng-content /></div>
      } @else if (filters()?.isSet()) {
        <tw-empty icon="search" [heading]="t.noMatch" [hint]="t.noMatchHint">
          <button matButton="outlined" type="button" (click)="filters()?.clear()">{{ t.clear }}</button>
        </tw-empty>
      } @else if (!of().offset()) {
        <ng-content select="tw-empty" />
      }
      @if (of().offset() || page.nextCursor) {
        <div class="pager row">
          <span class="muted small grow" role="status">{{ range() }}</span>
          <button
            matIconButton
            type="button"
            disabledInteractive
            [attr.aria-label]="t.previous"
            [disabled]="!of().offset()"
            (click)="of().offset() && turn(of().previous())"
          >
            <tw-icon name="previous" />
          </button>
          <button
            matIconButton
            type="button"
            disabledInteractive
            [attr.aria-label]="t.next"
            [disabled]="!page.nextCursor"
            (click)="page.nextCursor && turn(of().next())"
          >
            <tw-icon name="next" />
          </button>
        </div>
      }
    }
  `,
  host: { '[attr.aria-busy]': 'of().isLoading()' },
  styles: `
    :host {
      display: block;
    }
    .body {
      position: relative;
      overflow-x: auto;
    }
    .stale {
      cursor: progress;
    }
    .pager {
      padding: 6px 12px 6px 20px;
      border-top: 1px solid var(--line);
    }
  `,
})
export class List {
  readonly of = input.required<Source>();
  readonly filters = input<Pick<UrlState<string>, 'isSet' | 'clear'>>();
  private readonly host = inject<ElementRef<HTMLElement>>(ElementRef).nativeElement;
  protected readonly t = texts;
  protected readonly page = computed(() => this.of().value() as Page<unknown> | undefined);

  protected readonly range = computed(() => {
    const { items = [], total } = this.page() ?? {};
    const offset = this.of().offset();
    const range = `${format.count(offset + Math.min(items.length, 1))}–${format.count(offset + items.length)}`;
    return total === undefined ? range : texts.ofTotal(range, format.count(total));
  });

  protected async turn(turning: Promise<void>): Promise<void> {
    await turning;
    if (this.host.getBoundingClientRect().top < 0) this.host.scrollIntoView();
  }
}
