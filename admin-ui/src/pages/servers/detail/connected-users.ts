import { Component, inject, input } from '@angular/core';
import { disconnectUser, listConnectedUsers } from '../../../api';
import { Paged } from '../../../core/paged';
import { Session } from '../../../core/session';
import { Ago } from '../../../kit/ago';
import { Badge } from '../../../kit/badge';
import { Confirmation } from '../../../kit/confirmation';
import { Empty } from '../../../kit/empty';
import { List } from '../../../kit/list';
import { Notices } from '../../../kit/notices';
import { RowMenu, type Command } from '../../../kit/row-menu';
import { texts } from './credentials.texts';

const PAGE_SIZE = 10;

@Component({
  selector: 'tw-connected-users',
  imports: [Ago, Badge, Empty, List, RowMenu],
  template: `
    <header>
      <h2>{{ t.connectedUsers }}</h2>
    </header>
    <tw-list [of]="users">
      <ul class="items">
        @for (user of users.items(); track user.username) {
          <li class="row line">
            <p class="grow">
              <span class="strong">{{ user.username }}</span>&ngsp;
              @if (!user.isComplete) {
                <tw-badge tone="warn">{{ t.incomplete }}</tw-badge>
              }
            </p>
            <tw-ago class="muted small" [at]="user.changedAt" />
            <tw-row-menu [name]="user.username" [commands]="commandsOf(user.username)" />
          </li>
        }
      </ul>
      <tw-empty icon="connection" [heading]="t.nobody" [hint]="t.nobodyHint" />
    </tw-list>
  `,
  host: { class: 'card flush', role: 'group', '[attr.aria-label]': 't.connectedUsers' },
})
export class ConnectedUsers {
  readonly serverId = input.required<string>();
  private readonly session = inject(Session);
  private readonly notices = inject(Notices);
  private readonly confirmation = inject(Confirmation);
  protected readonly t = texts;
  protected readonly users = new Paged(
    (query, signal) => listConnectedUsers({ path: { ref: this.serverId() }, query, signal }),
    ['change'],
    PAGE_SIZE,
  );

  protected commandsOf(user: string): Command[] {
    const [action, path] = [texts.disconnect, { ref: this.serverId(), user }];
    const question = { heading: texts.ask(action, user), consequences: [texts.disconnectEffect], action };
    const run = () =>
      this.notices.attempt(
        async () => (await this.confirmation.ask(question)) && disconnectUser({ path }),
        texts.disconnected(user),
      );
    return [{ label: action, icon: 'close', isDangerous: true, isOffered: this.session.can('manage'), run }];
  }
}
