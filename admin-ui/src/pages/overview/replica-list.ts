import { Component, input } from '@angular/core';
import type { Replica } from '../../api';
import { Ago } from '../../kit/ago';
import { Badge, type Tone } from '../../kit/badge';
import { texts } from './overview.texts';

const TONES: Record<Replica['state'], Tone> = { running: 'good', stopping: 'warn', silent: 'bad' };

@Component({
  selector: 'tw-replica-list',
  imports: [Ago, Badge],
  template: `
    <header>
      <h2>{{ t.replicas }}</h2>
    </header>
    <ul class="items">
      @for (replica of replicas(); track replica.name + replica.startedAt) {
        <li class="row line">
          <div class="grow">
            <p class="strong clamp">{{ replica.name }}</p>
            <p class="muted small">
              {{ replica.version }} · <tw-ago [at]="replica.startedAt" /> · {{ t.clientCount(replica.clients) }}
              @if (replica.failingServers) {
                · {{ t.failingServers(replica.failingServers) }}
              }
            </p>
          </div>
          <tw-badge [tone]="tones[replica.state]">{{ t.replicaStates[replica.state] }}</tw-badge>
        </li>
      }
    </ul>
  `,
  host: { class: 'card flush' },
})
export class ReplicaList {
  readonly replicas = input.required<Replica[]>();
  protected readonly t = texts;
  protected readonly tones = TONES;
}
