import { Component, inject } from '@angular/core';
import { MatButton } from '@angular/material/button';
import { RouterLink } from '@angular/router';
import { listInstances, updateServer, type Server } from '../../../api';
import { load } from '../../../core/load';
import { Session } from '../../../core/session';
import { Badges, tagLabels } from '../../../kit/badges';
import { Dialogs } from '../../../kit/dialogs';
import { Filter } from '../../../kit/filter';
import { optionsOf } from '../../../kit/forms/select';
import { Icon } from '../../../kit/icon';
import { LoadState } from '../../../kit/load-state';
import { Notices } from '../../../kit/notices';
import { remoteOf } from '../connection';
import { commandLineOf, targetOf } from '../target';
import { ConnectedUsers } from './connected-users';
import { texts } from './detail.texts';
import { InstanceCard } from './instance-card';
import { InstanceDialog } from './instance-dialog';
import { PerUserCard } from './per-user-card';
import { ServerPage } from './server-page';
import { SignInCard } from './sign-in-card';

@Component({
  selector: 'tw-instances-tab',
  imports: [
    Badges,
    ConnectedUsers,
    Filter,
    Icon,
    InstanceCard,
    LoadState,
    MatButton,
    PerUserCard,
    RouterLink,
    SignInCard,
  ],
  template: `
    @if (page.server(); as server) {
      <section class="stack">
        @if (server.perUser) {
          <tw-per-user-card [server]="server" />
          @if (session.can('audit')) {
            <tw-connected-users [serverId]="server.id" />
          }
        }
        <div class="filters">
          <h2 class="grow nowrap">{{ t.instances }}</h2>
          @if (session.can('manage')) {
            @if (server.instances.length > 1) {
              <tw-filter
                [label]="t.strategy"
                [title]="t.strategy"
                [options]="optionsOf(t.strategies)"
                [isOptional]="false"
                [value]="server.instanceSelectionStrategy"
                (valueChange)="setStrategy($event)"
              />
            }
            <button matButton="outlined" type="button" (click)="add(server)">
              <tw-icon name="add" />{{ t.addInstance }}
            </button>
          }
        </div>
        <tw-load-state [of]="instances" />
        @for (instance of instances.value()?.items; track instance.id + ' ' + instance.replica) {
          <tw-instance-card [server]="server" [instance]="instance" />
        }
      </section>
      <div class="stack">
        @if (remoteOf(server.connection) && !server.perUser) {
          <tw-sign-in-card [server]="server" />
        }
        <section class="card stack">
          <h2>{{ t.definition }}</h2>
          @let connection = server.connection;
          <dl class="facts small">
            <dt>{{ t.transport }}</dt>
            <dd>{{ connection.type }}</dd>
            @if (connection.type !== 'library') {
              <dt>{{ connection.type === 'stdio' ? t.command : t.address }}</dt>
              <dd class="mono">{{ targetOf(server) }}</dd>
              @if (connection.type !== 'stdio' && connection.managedProcess; as process) {
                <dt>{{ t.command }}</dt>
                <dd class="mono">{{ commandLineOf(process) }}</dd>
              }
              <dt>{{ connection.type === 'stdio' ? t.variables : t.headers }}</dt>
              <dd>
                <tw-badges [labels]="namesOf(connection.type === 'stdio' ? connection.env : connection.headers)" />
              </dd>
            }
            <dt>{{ t.tags }}</dt>
            <dd><tw-badges [labels]="tagLabels(server.tags)" /></dd>
            @if (server.instances.length > 1) {
              <dt>{{ t.strategy }}</dt>
              <dd>{{ t.strategies[server.instanceSelectionStrategy] }}</dd>
            }
            <dt>{{ t.source }}</dt>
            <dd>{{ t.sources[server.inFile ? 'file' : 'hub'] }}</dd>
          </dl>
          <a routerLink="/calls" [queryParams]="{ server: server.name }">{{ t.seeCalls }}</a>
        </section>
      </div>
    }
  `,
  host: { class: 'split' },
  styles: 'h2.grow { min-width: fit-content }',
})
export default class InstancesTab {
  private readonly dialogs = inject(Dialogs);
  private readonly notices = inject(Notices);
  protected readonly t = texts;
  protected readonly page = inject(ServerPage);
  protected readonly session = inject(Session);
  protected readonly optionsOf = optionsOf;
  protected readonly tagLabels = tagLabels;
  protected readonly remoteOf = remoteOf;
  protected readonly targetOf = targetOf;
  protected readonly commandLineOf = commandLineOf;
  protected readonly namesOf = Object.keys;
  protected readonly instances = load(
    (signal) => listInstances({ path: { ref: this.page.id() }, query: { limit: 1000 }, signal }),
    'change',
    'server',
    'tick',
  );

  protected add(server: Server): Promise<undefined> {
    return this.dialogs.open(InstanceDialog, { server });
  }

  protected setStrategy(instanceSelectionStrategy?: Server['instanceSelectionStrategy']): Promise<boolean> {
    const request = { path: { ref: this.page.id() }, body: { instanceSelectionStrategy } };
    return this.notices.attempt(() => updateServer(request), texts.saved);
  }
}
