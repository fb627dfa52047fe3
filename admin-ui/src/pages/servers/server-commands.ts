import { inject, Injectable } from '@angular/core';
import { Router } from '@angular/router';
import {
  deleteServer,
  listGroups,
  restartServer,
  startServer,
  startServerSignIn,
  stopServer,
  updateServer,
} from '../../api';
import type { Instance, Server } from '../../api';
import { format } from '../../core/format';
import { Live } from '../../core/live';
import { allPages } from '../../core/load';
import { Places } from '../../core/places';
import { Session } from '../../core/session';
import { Confirmation } from '../../kit/confirmation';
import { Dialogs } from '../../kit/dialogs';
import { Notices } from '../../kit/notices';
import type { Command } from '../../kit/row-menu';
import { remoteOf } from './connection';
import { RenameDialog } from './rename-dialog';
import { texts } from './servers.texts';

const hasProcess = ({ connection }: Server): boolean =>
  connection.type === 'stdio' || !!remoteOf(connection)?.managedProcess;
const fileWarning = ({ inFile }: Server): string[] => (inFile ? [texts.inFile] : []);

/** What can be done with a server, wherever it is shown. */
@Injectable({ providedIn: 'root' })
export class ServerCommands {
  private readonly session = inject(Session);
  private readonly router = inject(Router);
  private readonly places = inject(Places);
  private readonly notices = inject(Notices);
  private readonly confirmation = inject(Confirmation);
  private readonly dialogs = inject(Dialogs);
  private readonly replicas = inject(Live).replicas;

  /** Of one instance on its replica, or of all. */
  running(server: Server, instance?: Instance): Command[] {
    const { state } = instance ?? server.status;
    if (!this.session.can('operate') || state === 'disabled') return [];
    // The hub serves a library itself, so there is nothing to mend while that works.
    if (server.connection.type === 'library' && state === 'ready') return [];
    const request = { path: { ref: server.id }, query: { instance: instance?.id, replica: this.replicaOf(instance) } };
    const [start, restart, stop] =
      hasProcess(server) || server.perUser
        ? [texts.start, texts.restart, texts.stop]
        : [texts.connect, texts.reconnect, texts.disconnect];
    const commands: Command[] = [
      {
        label: start,
        icon: 'play',
        isOffered: state === 'stopped' || (state === 'idle' && !server.perUser),
        run: () => this.notices.attempt(() => startServer(request)),
      },
      {
        label: restart,
        icon: 'restart',
        isOffered: state !== 'stopped' && state !== 'idle',
        run: () => this.notices.attempt(() => restartServer(request), texts.restarting(server.name)),
      },
      {
        label: stop,
        icon: 'stop',
        isOffered: state !== 'stopped',
        run: () =>
          this.notices.attempt(async () => (await this.askToStop(stop, server, instance)) && stopServer(request)),
      },
    ];
    return commands.filter(({ isOffered }) => isOffered);
  }

  /** For a server that waits for it. */
  signingIn(server: Server): Command[] {
    const isOffered = this.session.can('manage') && server.status.state === 'needs-sign-in';
    return [{ label: texts.connect, icon: 'signIn', isOffered, run: () => this.signIn(server) }];
  }

  /** Leaves for the server's authorization server. The browser comes back to the server's page. */
  signIn({ id: ref }: Server): Promise<boolean> {
    return this.notices.attempt(async () =>
      location.assign((await startServerSignIn({ path: { ref }, body: { returnToConsole: true } })).url),
    );
  }

  editing(server: Server): Command[] {
    if (!this.session.can('manage')) return [];
    return [
      { label: texts.edit, icon: 'edit', run: () => this.router.navigate(['/servers', server.id, 'edit']) },
      { label: texts.rename, icon: 'file', run: () => this.dialogs.open(RenameDialog, server, 460) },
      { label: server.enabled ? texts.disable : texts.enable, icon: 'power', run: () => this.toggle(server) },
      { label: texts.delete, icon: 'delete', isDangerous: true, run: () => this.delete(server) },
    ];
  }

  private replicaOf(instance?: Instance): string | undefined {
    return this.replicas().length > 0 ? instance?.replica : undefined;
  }

  private askToStop(action: string, { name, status }: Server, instance?: Instance): Promise<boolean> {
    const hasOthers = instance && status.instances.length > 1;
    return this.confirmation.ask({
      heading: texts.ask(
        action,
        hasOthers ? [name, instance.id, this.replicaOf(instance)].filter(Boolean).join(' / ') : name,
      ),
      consequences: [hasOthers ? texts.stopInstanceEffect : texts.stopEffect(status.counts.tools)],
      action,
    });
  }

  private toggle(server: Server): Promise<boolean> {
    const { id: ref, name, enabled } = server;
    const ifDisabled = [texts.disableEffect, ...fileWarning(server)];
    return this.notices.attempt(
      async () =>
        (await this.confirmation.askToSwitch('server', { ref, name, enabled }, ifDisabled)) &&
        updateServer({ path: { ref }, body: { enabled: !enabled } }),
    );
  }

  private delete(server: Server): Promise<boolean> {
    const { id: ref, name } = server;
    return this.notices.attempt(async () => {
      const groups = await allPages((page) => listGroups({ query: { ...page, server: ref } }));
      const inGroups = groups.length > 0 ? [texts.inGroups(format.list(groups.map((group) => group.name)))] : [];
      const consequences = [texts.deleteEffect, ...inGroups, ...fileWarning(server)];
      const question = { heading: texts.ask(texts.delete, name), consequences, action: texts.delete };
      if (!(await this.confirmation.askWithEffects({ kind: 'server', action: 'delete', ref }, question))) return false;
      await deleteServer({ path: { ref }, query: { force: true } });
      await this.router.navigateByUrl(this.places.asLeft('/servers'));
      return true;
    }, texts.deleted(name));
  }
}
