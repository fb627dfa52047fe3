import {
  afterRenderEffect,
  Component,
  computed,
  effect,
  input,
  signal,
  viewChild,
  type ElementRef,
} from '@angular/core';
import { MatButton } from '@angular/material/button';
import { download } from '../core/download';
import { format } from '../core/format';
import { defineTexts } from '../core/texts';
import type { Tone } from './badge';
import { Empty } from './empty';
import { Icon } from './icon';
import { LoadState, type Loadable } from './load-state';
import { Search } from './search';

const NEAR_END_PX = 24;

const texts = defineTexts(
  {
    find: 'Search the log',
    pause: 'Pause',
    follow: 'Follow',
    download: 'Download',
    log: 'Log',
    empty: 'No lines',
    emptyHint: 'Lines appear here as they are written.',
  },
  {
    find: '搜索日志',
    pause: '暂停',
    follow: '跟随',
    download: '下载',
    log: '日志',
    empty: '没有日志',
    emptyHint: '新日志会实时显示在这里。',
  },
);

export interface LogLine {
  id: string;
  at: string;
  label: string;
  tone: Tone;
  text: string;
  detail?: string;
}

/** Lines as they arrive. Scrolling up holds them still. Its content is further filters. */
@Component({
  selector: 'tw-log-view',
  imports: [Empty, Icon, LoadState, MatButton, Search],
  template: `
    <div class="filters">
      <tw-search [label]="t.find" [(value)]="wanted" />
      <ng-content />
      <button matButton="outlined" type="button" (click)="held.set(held() ? undefined : lines())">
        <tw-icon [name]="held() ? 'play' : 'pause'" />{{ held() ? t.follow : t.pause }}
      </button>
      <button matButton="outlined" type="button" [disabled]="!shown().length" (click)="save()">
        <tw-icon name="download" />{{ t.download }}
      </button>
    </div>
    <div class="card flush">
      <tw-load-state [of]="source()" />
      @if (shown().length) {
        <div
          #box
          class="lines mono"
          role="log"
          aria-live="off"
          tabindex="0"
          [attr.aria-label]="t.log"
          (scroll)="scrolled(box)"
        >
          @for (line of shown(); track line.id) {
            <div class="line" [attr.data-tone]="line.tone">
              <time class="muted" [title]="line.at">{{ format.second(line.at) }}</time>
              <span class="toned tag">{{ line.label }}</span>
              <span class="text">
                <span class="prose">{{ line.text }}</span>&ngsp;<span class="muted">{{ line.detail }}</span>
              </span>
            </div>
          }
        </div>
      } @else if (source().value()) {
        <tw-empty icon="log" [heading]="t.empty" [hint]="t.emptyHint" />
      }
    </div>
  `,
  host: { class: 'stack' },
  styles: `
    .lines {
      max-height: max(320px, 100dvh - 300px);
      padding: 12px 0;
      overflow: auto;
      overflow-anchor: none;
      font-size: 0.75rem;
      line-height: 1.25rem;
    }
    .line {
      display: flex;
      flex-wrap: wrap;
      gap: 0 12px;
      padding: 1px 16px;
    }
    .line:hover {
      background: var(--sunken);
    }
    .tag {
      min-width: 6ch;
    }
    .text {
      flex: 1 1 280px;
      overflow-wrap: anywhere;
    }
  `,
})
export class LogView {
  readonly source = input.required<Loadable>();
  readonly lines = input.required<LogLine[]>();
  readonly fileName = input.required<string>();
  private readonly box = viewChild<ElementRef<HTMLElement>>('box');
  private lastTop = 0;
  protected readonly t = texts;
  protected readonly format = format;
  protected readonly wanted = signal('');
  protected readonly held = signal<LogLine[] | undefined>(undefined);

  protected readonly shown = computed(() => {
    const wanted = this.wanted().toLowerCase();
    return (this.held() ?? this.lines()).filter(({ text, detail = '' }) =>
      `${text} ${detail}`.toLowerCase().includes(wanted),
    );
  });

  constructor() {
    // What is held is no answer to another filter.
    effect(() => {
      if (this.source().isLoading()) this.held.set(undefined);
    });
    afterRenderEffect(() => {
      const box = this.box()?.nativeElement;
      if (!box || !this.shown().length || this.held()) return;
      box.scrollTop = box.scrollHeight;
      this.lastTop = box.scrollTop;
    });
  }

  protected scrolled({ scrollTop, scrollHeight, clientHeight }: HTMLElement): void {
    const isAway = scrollHeight - scrollTop - clientHeight > NEAR_END_PX;
    if (isAway && scrollTop < this.lastTop && !this.held()) this.held.set(this.lines());
  }

  protected save(): void {
    const lines = this.shown().map(
      ({ at, label, text, detail = '' }) => `${`${at} ${label} ${text} ${detail}`.trim()}\n`,
    );
    download(new Blob(lines), this.fileName());
  }
}
