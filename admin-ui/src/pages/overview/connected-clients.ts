import { Component, inject } from '@angular/core';
import { endClient, listClients, type Client } from '../../api';
import { Paged } from '../../core/paged';
import { Session } from '../../core/session';
import { Ago } from '../../kit/ago';
import { Confirmation } from '../../kit/confirmation';
import { Empty } from '../../kit/empty';
import { endpointLabel } from '../../kit/endpoint-label';
import { List } from '../../kit/list';
import { Notices } from '../../kit/notices';
import { RowMenu, type Command } from '../../kit/row-menu';
import { texts } from './overview.texts';

@Component({
  selector: 'tw-connected-clients',
  imports: [Ago, Empty, List, RowMenu],
  template: `
    <header>
      <h2>{{ t.clients }}</h2>
    </header>
    <tw-list [of]="clients">
      <ul class="items">
        @for (client of clients.items(); track client.id) {
          <li class="row line">
            <div class="grow">
              <p class="strong clamp">{{ client.name }}</p>
              <p class="muted small">
                {{ client.principalName }} · {{ endpointLabel(client.endpoint) }} · {{ t.callCount(client.calls) }}
              </p>
            </div>
            <tw-ago class="muted small" [at]="client.lastUsedAt" />
            <tw-row-menu [name]="client.name" [commands]="commandsOf(client)" />
          </li>
        }
      </ul>
      <tw-empty icon="endpoint" [heading]="t.noClients" [hint]="t.noClientsHint" />
    </tw-list>
  `,
  host: { class: 'card flush' },
})
export class ConnectedClients {
  private readonly session = inject(Session);
  private readonly notices = inject(Notices);
  private readonly confirmation = inject(Confirmation);
  protected readonly t = texts;
  protected readonly endpointLabel = endpointLabel;
  protected readonly clients = new Paged(
    (query, signal) => listClients({ query, signal }),
    ['change', 'status', 'totals', 'tick'],
    5,
  );

  protected commandsOf({ id, name }: Client): Command[] {
    const question = { heading: texts.endQuestion(name), consequences: [texts.endEffect], action: texts.endSession };
    const run = () =>
      this.notices.attempt(async () => (await this.confirmation.ask(question)) && endClient({ path: { ref: id } }));
    return [{ label: texts.endSession, icon: 'close', isDangerous: true, isOffered: this.session.can('operate'), run }];
  }
}
