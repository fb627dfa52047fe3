import { Component, inject } from '@angular/core';
import { MatButton } from '@angular/material/button';
import { RouterLink } from '@angular/router';
import { exportConfig } from '../../api';
import { download } from '../../core/download';
import { format } from '../../core/format';
import { Live } from '../../core/live';
import { Session } from '../../core/session';
import { Badge } from '../../kit/badge';
import { Callout } from '../../kit/callout';
import { Icon } from '../../kit/icon';
import { Notices } from '../../kit/notices';
import { texts } from './settings.texts';

@Component({
  selector: 'tw-file-panel',
  imports: [Badge, Callout, Icon, MatButton, RouterLink],
  template: `
    @if (live.status()?.configFile; as file) {
      <dl class="facts">
        <dt>{{ t.path }}</dt>
        <dd class="mono">{{ file.path }}</dd>
        <dt>{{ t.state }}</dt>
        <dd>
          <tw-badge class="dot" [tone]="file.applied ? 'good' : 'bad'">{{
            file.applied ? t.applied : t.notApplied
          }}</tw-badge>
          <p class="muted small">{{ file.applied ? '' : t.notAppliedHint }}</p>
        </dd>
      </dl>
      @for (remarks of [file.problems, file.notes]; track $index) {
        @if (remarks.length) {
          <tw-callout [tone]="$first ? 'warn' : 'neutral'">
            @for (remark of remarks; track $index) {
              <p lang="en">{{ remark }}</p>
            }
          </tw-callout>
        }
      }
    } @else {
      <p class="muted">{{ live.status() ? t.noFile : t.loading }}</p>
    }
    @if (session.can('manage')) {
      <div class="row">
        <a matButton="outlined" routerLink="/servers/import"><tw-icon name="upload" />{{ t.importFile }}</a>
        <button matButton="outlined" type="button" (click)="export()"><tw-icon name="download" />{{ t.export }}</button>
        <span class="muted small">{{ t.exportHint }}</span>
      </div>
    }
  `,
  host: { class: 'stack' },
})
export class FilePanel {
  private readonly notices = inject(Notices);
  protected readonly t = texts;
  protected readonly live = inject(Live);
  protected readonly session = inject(Session);

  protected export(): Promise<boolean> {
    return this.notices.attempt(async () =>
      download(new Blob([format.json(await exportConfig())]), 'mcp_settings.json'),
    );
  }
}
