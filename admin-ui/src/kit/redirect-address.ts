import { Component, input } from '@angular/core';
import { HUB_ADDRESS } from '../core/hub-address';
import { defineTexts } from '../core/texts';
import { Code } from './code';

const texts = defineTexts({ label: 'The hub’s redirect address' }, { label: '网关的重定向地址' });

/** What an admin registers with whoever signs users in. */
@Component({
  selector: 'tw-redirect-address',
  imports: [Code],
  template: `
    <span class="label">{{ t.label }}</span>
    <tw-code [label]="t.label" [text]="hub + path()" />
    <p class="hint">{{ hint() }}</p>
  `,
  styles: ':host { display: block }',
})
export class RedirectAddress {
  readonly path = input.required<string>();
  readonly hint = input.required<string>();
  protected readonly t = texts;
  protected readonly hub = HUB_ADDRESS;
}
