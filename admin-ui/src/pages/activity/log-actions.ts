import { Component, inject, input, signal } from '@angular/core';
import { takeUntilDestroyed } from '@angular/core/rxjs-interop';
import { MatButton } from '@angular/material/button';
import { MatMenuModule } from '@angular/material/menu';
import { MatSlideToggle } from '@angular/material/slide-toggle';
import { audit, filter, timer } from 'rxjs';
import { download } from '../../core/download';
import { Live, type Topic } from '../../core/live';
import type { Paged } from '../../core/paged';
import { urlState } from '../../core/url-state';
import { Icon } from '../../kit/icon';
import { Notices } from '../../kit/notices';
import { texts } from './activity.texts';

const TAIL_GAP_MS = 500;
/** A filter that fits little makes the hub read the whole log, so the tail rests this many times as long as it read. */
const TAIL_REST = 10;
const FORMATS = [
  { format: 'csv', label: 'CSV' },
  { format: 'jsonl', label: 'JSON Lines' },
] as const;

export type ExportFormat = (typeof FORMATS)[number]['format'];

/** A stored log's live tail, which follows its first page, and its export. */
@Component({
  selector: 'tw-log-actions',
  imports: [Icon, MatButton, MatMenuModule, MatSlideToggle],
  template: `
    <mat-slide-toggle hideIcon [checked]="!url.get('paused')" (change)="setLive($event.checked)">{{
      t.live
    }}</mat-slide-toggle>
    <button
      matButton="outlined"
      type="button"
      disabledInteractive
      [disabled]="isExporting()"
      [matMenuTriggerFor]="menu"
    >
      <tw-icon name="download" />{{ t.export }}
    </button>
    <mat-menu #menu xPosition="before">
      @for (one of formats; track one.format) {
        <button mat-menu-item type="button" (click)="export(one.format)">{{ one.label }}</button>
      }
    </mat-menu>
  `,
  styles: ':host { display: flex; align-items: center; gap: 16px }',
})
export class LogActions {
  readonly name = input.required<string>();
  readonly log = input.required<Pick<Paged<unknown>, 'offset' | 'reload' | 'lastReadMs'>>();
  readonly topics = input.required<Topic[]>();
  /** Gives a Blob. */
  readonly read = input.required<(format: ExportFormat) => Promise<unknown>>();
  private readonly notices = inject(Notices);
  protected readonly t = texts;
  protected readonly formats = FORMATS;
  protected readonly url = urlState('paused');
  protected readonly isExporting = signal(false);

  constructor() {
    inject(Live)
      .topics.pipe(
        filter((topic) => this.topics().includes(topic)),
        audit(() => timer(Math.max(TAIL_GAP_MS, TAIL_REST * this.log().lastReadMs))),
        filter(() => !this.url.get('paused') && this.log().offset() === 0),
        takeUntilDestroyed(),
      )
      .subscribe(() => this.log().reload());
  }

  protected setLive(isLive: boolean): void {
    this.url.set({ paused: isLive ? undefined : 'true' });
    if (isLive) this.log().reload();
  }

  protected async export(format: ExportFormat): Promise<void> {
    this.isExporting.set(true);
    const fileName = `toolway-${this.name()}-${new Date().toISOString().slice(0, 10)}.${format}`;
    await this.notices.attempt(async () => download((await this.read()(format)) as Blob, fileName), texts.exported);
    this.isExporting.set(false);
  }
}
