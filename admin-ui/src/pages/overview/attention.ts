import { Component, computed, inject } from '@angular/core';
import { RouterLink } from '@angular/router';
import { Live } from '../../core/live';
import { load } from '../../core/load';
import { Session } from '../../core/session';
import { Callout } from '../../kit/callout';
import { Icon } from '../../kit/icon';
import { LoadState } from '../../kit/load-state';
import { concernsOf, readFindings, storageConcernsOf } from './concerns';
import { texts } from './overview.texts';

@Component({
  selector: 'tw-attention',
  imports: [Callout, Icon, LoadState, RouterLink],
  template: `
    <tw-load-state [of]="findings" />
    @if (concerns(); as concerns) {
      @if (concerns.length) {
        <section class="card flush" [attr.aria-label]="t.attention">
          <header>
            <h2>{{ t.attention }}</h2>
          </header>
          @for (concern of concerns; track $index) {
            <a
              class="row line"
              [attr.data-tone]="concern.tone"
              [routerLink]="concern.link"
              [queryParams]="concern.query"
            >
              <tw-icon class="toned" [name]="concern.tone === 'bad' ? 'alert' : 'warning'" />
              <div class="grow">
                <p class="strong">{{ concern.title }}</p>
                <p class="muted small clamp" lang="en">{{ concern.detail }}</p>
              </div>
              <tw-icon class="muted" name="next" />
            </a>
          }
        </section>
      } @else if (hasServers()) {
        <tw-callout tone="good"
          ><strong>{{ t.allWell }}</strong></tw-callout
        >
      } @else {
        <tw-callout tone="accent">
          <p>
            {{ t.noServers }}
            @if (session.can('manage')) {
              <a routerLink="/start">{{ t.getStarted }}</a>
            }
          </p>
        </tw-callout>
      }
    }
  `,
  styles: `
    section {
      overflow: hidden;
    }
    a.line {
      gap: 12px;
      padding: 10px 20px;
      border-top: 1px solid var(--line);
      color: inherit;
      outline-offset: -2px;
    }
    a.line:hover {
      background: var(--sunken);
      text-decoration: none;
    }
  `,
})
export class Attention {
  private readonly live = inject(Live);
  protected readonly t = texts;
  protected readonly session = inject(Session);
  protected readonly findings = load(readFindings, 'change', 'server', 'tick');
  protected readonly hasServers = computed(() => Object.values(this.live.status()?.servers ?? {}).some(Boolean));

  protected readonly concerns = computed(() => {
    const [status, findings] = [this.live.status(), this.findings.value()];
    if (!status) return undefined;
    const storage = [...storageConcernsOf(status)];
    if (findings) return [...storage, ...concernsOf(status, findings)];
    return storage.length > 0 ? storage : undefined;
  });
}
