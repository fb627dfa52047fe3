import { Component, computed, signal } from '@angular/core';
import { endpointLabel } from '../../kit/endpoint-label';
import { EndpointPick } from '../../kit/endpoint-pick';
import { optionsOf } from '../../kit/forms/select';
import { Segments } from '../../kit/segments';
import { texts } from './consent.texts';

/** For a client that has named no endpoint. A token opens one address, and a mode is a part of that. */
@Component({
  selector: 'tw-endpoint-chooser',
  imports: [EndpointPick, Segments],
  template: `
    <div>
      <tw-endpoint-pick [placeholder]="t.choose" [path]="picked()" (pathChange)="picked.set($event)" />
      <p class="hint">{{ t.chooseHint }}</p>
    </div>
    @if (label(); as label) {
      <tw-segments [label]="t.mode" [options]="modes()" [(value)]="mode" />
      <p role="status">
        <code>{{ label }}</code>
      </p>
    }
  `,
  host: { class: 'stack tight' },
})
export class EndpointChooser {
  protected readonly t = texts;
  protected readonly picked = signal<string | undefined>(undefined);
  protected readonly mode = signal<'own' | 'smart' | 'browse'>('own');
  protected readonly modes = computed(() =>
    optionsOf({ own: texts.ownMode, smart: texts.modes.smart, browse: texts.modes.browse }),
  );

  /** What follows `/mcp/`. Nothing until one is chosen. */
  readonly path = computed(() => {
    const [path, mode] = [this.picked(), this.mode()];
    return path === undefined ? undefined : [mode !== 'own' && `$${mode}`, path].filter(Boolean).join('/');
  });

  protected readonly label = computed(() => {
    const path = this.path();
    return path === undefined ? undefined : endpointLabel(path);
  });
}
