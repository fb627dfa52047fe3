import { Component, computed, input, signal } from '@angular/core';
import type { Endpoint } from '../api';
import { defineTexts } from '../core/texts';
import { Code } from './code';
import { optionsOf } from './forms/select';
import { OAuthHint } from './oauth-hint';
import { Segments } from './segments';
import { Snippets } from './snippets';

const texts = defineTexts(
  {
    address: 'Address',
    openApi: 'OpenAPI address',
    openApiHint: 'For scripts, and clients that take a REST API: the same tools, each a POST, with the same key.',
  },
  {
    address: '地址',
    openApi: 'OpenAPI 地址',
    openApiHint: '供脚本和使用 REST API 的客户端：同样的工具，每个工具一个 POST 请求，使用同一个密钥。',
  },
);

/** An endpoint's address and its snippets: as it is set up, or behind a search. */
@Component({
  selector: 'tw-connect-guide',
  imports: [Code, OAuthHint, Segments, Snippets],
  template: `
    @if (endpoint().mode !== 'smart') {
      <div class="stack tight">
        <tw-segments [label]="t.mode" [options]="ways()" [(value)]="way" />
        <p class="muted small">{{ t.modeHints[way() === 'smart' ? 'smart' : endpoint().mode] }}</p>
      </div>
    }
    <div>
      <span class="label">{{ t.address }}</span>
      <tw-code [label]="t.address" [text]="isSmart() ? endpoint().smartUrl : endpoint().url" />
      @if (!token()) {
        <tw-oauth-hint />
      }
    </div>
    <tw-snippets [endpoint]="path()" [token]="token()" />
    <div>
      <span class="label">{{ t.openApi }}</span>
      <tw-code [label]="t.openApi" [text]="openApiUrl()" />
      <p class="hint">{{ t.openApiHint }}</p>
    </div>
  `,
  host: { class: 'stack' },
})
export class ConnectGuide {
  readonly endpoint = input.required<Endpoint>();
  readonly token = input<string>();
  protected readonly t = texts;
  protected readonly way = signal<'own' | 'smart'>('own');
  protected readonly ways = computed(() =>
    optionsOf({ own: texts.modes[this.endpoint().mode], smart: texts.modes.smart }),
  );
  protected readonly isSmart = computed(() => this.way() === 'smart' && this.endpoint().mode !== 'smart');
  protected readonly openApiUrl = computed(() => {
    const { openapiUrl, smartUrl } = this.endpoint();
    return this.isSmart() ? `${smartUrl.replace('/mcp/%24smart', '/rest/%24smart')}/openapi.json` : openapiUrl;
  });
  protected readonly path = computed(() =>
    [this.isSmart() && '$smart', this.endpoint().path].filter(Boolean).join('/'),
  );
}
