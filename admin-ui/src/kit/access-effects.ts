import { Component, computed, input } from '@angular/core';
import type { Preview } from '../api';
import { defineTexts } from '../core/texts';
import { some } from '../core/words';
import { Badge } from './badge';
import { Callout } from './callout';
import { endpointLabel } from './endpoint-label';
import { mergeEffects, type MergedEffect } from './merge-effects';

const FEW = 8;
const EFFECTS_SHOWN = 30;

const texts = defineTexts(
  {
    nobody: 'Nobody gains or loses a tool.',
    gained: (count: number) => `Gains ${some(count, 'tool')}`,
    lost: (count: number) => `Loses ${some(count, 'tool')}`,
    on: (endpoints: string) => `On ${endpoints}`,
    keyNamed: (name: string, owner?: string) => `Key ${name}${owner ? ` (${owner})` : ''}`,
    clientNamed: (name: string) => `Client ${name}`,
    userNamed: (name: string) => `User ${name}`,
    local: "The hub's command line",
  },
  {
    nobody: '没有人会获得或失去工具。',
    gained: (count) => `获得 ${count} 个工具`,
    lost: (count) => `失去 ${count} 个工具`,
    on: (endpoints) => `端点：${endpoints}`,
    keyNamed: (name, owner) => `密钥 ${name}${owner ? `（${owner}）` : ''}`,
    clientNamed: (name) => `客户端 ${name}`,
    userNamed: (name) => `用户 ${name}`,
    local: '网关的命令行',
  },
);

const few = (names: string[]): string =>
  names.slice(0, FEW).join(', ') + (names.length > FEW ? ` ${texts.andMore(names.length - FEW)}` : '');

function nameOf({ kind, name, owner }: MergedEffect['principals'][number]): string {
  const names = {
    key: texts.keyNamed(name, owner),
    client: texts.clientNamed(name),
    user: texts.userNamed(name),
    local: texts.local,
    anonymous: texts.anonymous,
  };
  return names[kind];
}

function describe({ principals, endpoints, gained, lost }: MergedEffect) {
  const changes = [
    { tone: 'good', label: texts.gained(gained.length), tools: gained } as const,
    { tone: 'bad', label: texts.lost(lost.length), tools: lost } as const,
  ];
  return {
    who: few(principals.map(nameOf)),
    // The empty endpoint stands for all that they reach.
    where: endpoints.includes('') ? '' : texts.on(few(endpoints.map(endpointLabel))),
    changes: changes
      .filter(({ tools }) => tools.length > 0)
      .map(({ tools, ...rest }) => ({ ...rest, tools: few(tools.map(({ server, tool }) => `${server}/${tool}`)) })),
  };
}

/** Who gains and who loses which tools. */
@Component({
  selector: 'tw-access-effects',
  imports: [Badge, Callout],
  template: `
    @if (merged().length) {
      <ul class="items" tabindex="0">
        @for (effect of shown(); track $index) {
          <li class="stack tight">
            <div>
              <strong>{{ effect.who }}</strong>
              <p class="muted small">{{ effect.where }}</p>
            </div>
            @for (change of effect.changes; track change.tone) {
              <p>
                <tw-badge [tone]="change.tone">{{ change.label }}</tw-badge>&ngsp;
                <code>{{ change.tools }}</code>
              </p>
            }
          </li>
        }
        @if (merged().length - shown().length; as rest) {
          <li class="muted">{{ t.andMore(rest) }}</li>
        }
      </ul>
    } @else {
      <tw-callout>{{ t.nobody }}</tw-callout>
    }
  `,
})
export class AccessEffects {
  readonly effects = input.required<Preview['effects']>();
  protected readonly t = texts;
  protected readonly merged = computed(() => mergeEffects(this.effects()));
  protected readonly shown = computed(() => this.merged().slice(0, EFFECTS_SHOWN).map(describe));
}
