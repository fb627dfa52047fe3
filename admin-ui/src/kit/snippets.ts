import { Component, computed, input, signal } from '@angular/core';
import { listSnippets } from '../api';
import { load } from '../core/load';
import { defineTexts } from '../core/texts';
import { Code } from './code';
import { Filter } from './filter';
import { lastClient } from './last-client';
import { LoadState } from './load-state';

const PLACEHOLDER = '<key>';

const texts = defineTexts(
  { client: 'Client', snippet: 'Snippet', addTo: 'Where it goes:', putKey: `Put your key in place of ${PLACEHOLDER}.` },
  { client: '客户端', snippet: '配置片段', addTo: '添加位置：', putKey: `请用你的密钥替换 ${PLACEHOLDER}。` },
);

/** What to put in a client's config file, for the client that the user chose last. */
@Component({
  selector: 'tw-snippets',
  imports: [Code, Filter, LoadState],
  template: `
    <tw-load-state [of]="snippets" />
    @if (snippet(); as snippet) {
      <div class="filters">
        <tw-filter
          [label]="t.client"
          [options]="options()"
          [value]="snippet.client"
          [isOptional]="false"
          (valueChange)="choose($event)"
        />
        <ng-content />
      </div>
      <p class="muted small">
        {{ t.addTo }} <code>{{ snippet.file }}</code>
      </p>
      <tw-code [label]="t.snippet" [text]="text()" />
      @if (text().includes(placeholder)) {
        <p class="muted small">{{ t.putKey }}</p>
      }
    }
  `,
  host: { class: 'stack tight' },
})
export class Snippets {
  /** What follows `/mcp/`. */
  readonly endpoint = input.required<string>();
  readonly token = input<string>();
  private readonly client = signal(lastClient.read());
  protected readonly t = texts;
  protected readonly placeholder = PLACEHOLDER;
  protected readonly snippets = load(
    async (stop) => (await listSnippets({ query: { endpoint: this.endpoint() }, signal: stop })).items,
  );
  protected readonly options = computed(
    () => this.snippets.value()?.map(({ client, name }) => ({ value: client, label: name })) ?? [],
  );
  protected readonly snippet = computed(
    () => this.snippets.value()?.find(({ client }) => client === this.client()) ?? this.snippets.value()?.[0],
  );
  protected readonly text = computed(
    () => this.snippet()?.text.replaceAll(PLACEHOLDER, this.token() ?? PLACEHOLDER) ?? '',
  );

  protected choose(client = ''): void {
    lastClient.write(client);
    this.client.set(client);
  }
}
