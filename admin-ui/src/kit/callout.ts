import { Component, input } from '@angular/core';
import type { Tone } from './badge';
import { Icon, type IconName } from './icon';

const ICONS: Record<Tone, IconName> = { neutral: 'info', accent: 'info', good: 'ok', warn: 'warning', bad: 'alert' };

@Component({
  selector: 'tw-callout',
  imports: [Icon],
  template: `
    <tw-icon class="toned" [name]="icons[tone()]" />
    <div class="stack tight grow"><ng-content /></div>
  `,
  host: { '[attr.data-tone]': 'tone()' },
  styles: `
    :host {
      display: flex;
      gap: 10px;
      padding: 12px 14px;
      border: 1px solid color-mix(in srgb, var(--tone) 22%, transparent);
      border-radius: var(--radius);
      background: var(--tone-soft);
      overflow-wrap: anywhere;
    }
    tw-icon {
      margin-top: 1px;
    }
  `,
})
export class Callout {
  readonly tone = input<Tone>('neutral');
  protected readonly icons = ICONS;
}
