import { Component, inject } from '@angular/core';
import { MatButton } from '@angular/material/button';
import { listInstances, updateServer, type Server } from '../../../api';
import { load } from '../../../core/load';
import { Session } from '../../../core/session';
import { Dialogs } from '../../../kit/dialogs';
import { Filter } from '../../../kit/filter';
import { optionsOf } from '../../../kit/forms/select';
import { Icon } from '../../../kit/icon';
import { LoadState } from '../../../kit/load-state';
import { Notices } from '../../../kit/notices';
import { remoteOf } from '../connection';
import { LibraryContents } from '../library/library-contents';
import { ConnectedUsers } from './connected-users';
import { DefinitionCard } from './definition-card';
import { texts } from './detail.texts';
import { InstanceCard } from './instance-card';
import { InstanceDialog } from './instance-dialog';
import { PerUserCard } from './per-user-card';
import { ServerPage } from './server-page';
import { SignInCard } from './sign-in-card';

@Component({
  selector: 'tw-instances-tab',
  imports: [
    ConnectedUsers,
    DefinitionCard,
    Filter,
    Icon,
    InstanceCard,
    LibraryContents,
    LoadState,
    MatButton,
    PerUserCard,
    SignInCard,
  ],
  template: `
    @if (page.server(); as server) {
      @if (server.connection.type === 'library') {
        <tw-library-contents [server]="server" [library]="server.connection" />
      } @else {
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
      }
      <div class="stack">
        @if (maySignIn(server)) {
          <tw-sign-in-card [server]="server" />
        }
        <tw-definition-card [server]="server" />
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
  protected readonly instances = load(
    (signal) => listInstances({ path: { ref: this.page.id() }, query: { limit: 1000 }, signal }),
    'change',
    'server',
    'tick',
  );

  /** A REST service never asks for a sign-in by itself. */
  protected maySignIn({ connection, perUser }: Server): boolean {
    const remote = remoteOf(connection);
    return !perUser && remote !== undefined && (remote.type !== 'openapi' || remote.oauth !== undefined);
  }

  protected add(server: Server): Promise<undefined> {
    return this.dialogs.open(InstanceDialog, { server });
  }

  protected setStrategy(instanceSelectionStrategy?: Server['instanceSelectionStrategy']): Promise<boolean> {
    const request = { path: { ref: this.page.id() }, body: { instanceSelectionStrategy } };
    return this.notices.attempt(() => updateServer(request), texts.saved);
  }
}
