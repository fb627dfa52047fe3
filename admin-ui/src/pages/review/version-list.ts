import { Component, computed, inject, input, signal } from '@angular/core';
import { MatButton } from '@angular/material/button';
import { MatCheckbox } from '@angular/material/checkbox';
import type { Version } from '../../api';
import { Session } from '../../core/session';
import { Ago } from '../../kit/ago';
import { Badge, type Tone } from '../../kit/badge';
import { toggled } from '../../kit/toggled';
import { Decisions } from './decisions';
import { MarkedText } from './marked-text';
import { texts } from './review.texts';
import { VersionDiff } from './version-diff';

const TONES: Record<Version['state'], Tone> = {
  pending: 'neutral',
  accepted: 'neutral',
  superseded: 'neutral',
  approved: 'good',
  rejected: 'bad',
};

/** Ticks and open rows go by id, so a wording that arrives in the place of another is neither ticked nor open. */
@Component({
  selector: 'tw-version-list',
  imports: [Ago, Badge, MarkedText, MatButton, MatCheckbox, VersionDiff],
  templateUrl: 'version-list.html',
  styles: `
    .bar {
      min-height: 53px;
      padding: 6px 20px;
      border-bottom: 1px solid var(--line);
    }
    @media (width < 720px) {
      .bar {
        padding-inline: 16px;
      }
    }
    mat-checkbox {
      margin-left: -10px;
    }
    .name {
      gap: 2px 8px;
    }
  `,
})
export class VersionList {
  readonly versions = input.required<Version[]>();
  readonly namesServers = input(true);
  readonly areWaiting = input(false);
  protected readonly t = texts;
  protected readonly session = inject(Session);
  protected readonly decisions = inject(Decisions);
  protected readonly toggled = toggled;
  protected readonly ticked = signal<string[]>([]);
  protected readonly opened = signal<string[]>([]);
  protected readonly ids = computed(() => this.versions().map(({ id }) => id));
  protected readonly selected = computed(() => this.versions().filter(({ id }) => this.ticked().includes(id)));
  protected readonly areAllOpen = computed(() => this.ids().every((id) => this.opened().includes(id)));

  protected standingOf({ state, isCurrent, isHeld }: Version): { label: string; tone: Tone } {
    if (state === 'pending' && isCurrent && isHeld) return { label: texts.held, tone: 'bad' };
    return { label: this.areWaiting() ? texts.flagged : texts.states[state], tone: TONES[state] };
  }

  protected async settle(deciding: Promise<boolean>): Promise<void> {
    if (await deciding) this.ticked.set([]);
  }
}
