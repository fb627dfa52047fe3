import { Component, input, linkedSignal } from '@angular/core';
import { listEndpoints, type Key } from '../api';
import { allPages, load } from '../core/load';
import { defineTexts } from '../core/texts';
import { ConnectGuide } from './connect-guide';
import { EndpointPick } from './endpoint-pick';
import { LoadState } from './load-state';

const texts = defineTexts(
  { noEndpoint: 'There is no endpoint to use it on yet.' },
  { noEndpoint: '目前还没有可供使用的端点。' },
);

/** How to put a key into a client. A key for one group or server starts with that endpoint. */
@Component({
  selector: 'tw-key-usage',
  imports: [ConnectGuide, EndpointPick, LoadState],
  template: `
    <tw-load-state [of]="endpoints" />
    @if (chosen(); as endpoint) {
      @if (endpoints.value()?.length !== 1) {
        <tw-endpoint-pick [path]="endpoint.path" (pathChange)="choose($event)" />
      }
      <tw-connect-guide [endpoint]="endpoint" [token]="key().token" />
    } @else if (endpoints.value()) {
      <p class="muted">{{ t.noEndpoint }}</p>
    }
  `,
  host: { class: 'stack' },
})
export class KeyUsage {
  readonly key = input.required<Key>();
  protected readonly t = texts;
  protected readonly endpoints = load((signal) => allPages((query) => listEndpoints({ query, signal })));

  protected readonly chosen = linkedSignal(() => {
    const { groups, servers } = this.key().grant;
    const [only, other] = [...groups, ...servers];
    return (
      (other === undefined ? this.endpoints.value()?.find(({ name }) => name === only) : undefined) ??
      this.endpoints.value()?.[0]
    );
  });

  protected choose(wanted: string): void {
    this.chosen.update((before) => this.endpoints.value()?.find(({ path }) => path === wanted) ?? before);
  }
}
