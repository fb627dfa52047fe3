import { inject, Injectable } from '@angular/core';
import { Router } from '@angular/router';
import { revokeKey, updateKey, type Key } from '../../../api';
import { Session } from '../../../core/session';
import { Confirmation } from '../../../kit/confirmation';
import { Dialogs } from '../../../kit/dialogs';
import { Notices } from '../../../kit/notices';
import type { Command } from '../../../kit/row-menu';
import { accessTexts } from '../access.texts';
import { showOnce } from '../secret-dialog';
import { KeyDialog } from './key-dialog';
import { texts } from './keys.texts';
import { RotateDialog } from './rotate-dialog';

@Injectable({ providedIn: 'root' })
export class KeyCommands {
  private readonly session = inject(Session);
  private readonly router = inject(Router);
  private readonly dialogs = inject(Dialogs);
  private readonly notices = inject(Notices);
  private readonly confirmation = inject(Confirmation);

  async create(group?: string): Promise<void> {
    await this.showOnce(await this.dialogs.open(KeyDialog, { group }, 600));
  }

  of(key: Key): Command[] {
    const { session } = this;
    const go = (path: string) => () => this.router.navigate([path], { queryParams: { key: key.id } });
    const reading: Command[] = [
      { label: accessTexts.seeAccess, icon: 'view', isOffered: session.can('audit'), run: go('/view-as') },
      { label: accessTexts.seeCalls, icon: 'activity', isOffered: session.can('observe'), run: go('/calls') },
    ];
    if (!session.can('use')) return reading;
    return [
      { label: texts.edit, icon: 'edit', run: () => this.dialogs.open(KeyDialog, { key }, 600) },
      ...reading,
      { label: texts.rotate, icon: 'restart', isOffered: key.state !== 'expired', run: () => this.rotate(key) },
      { label: texts.disable, icon: 'power', isOffered: key.enabled, run: () => this.toggle(key) },
      {
        label: texts.enable,
        icon: 'power',
        isOffered: !key.enabled && session.can('manage'),
        run: () => this.toggle(key),
      },
      { label: accessTexts.revoke, icon: 'delete', isDangerous: true, run: () => this.revoke(key) },
    ];
  }

  private async rotate(key: Key): Promise<void> {
    await this.showOnce(await this.dialogs.open(RotateDialog, key, 460));
  }

  private async showOnce(key: Key | undefined): Promise<void> {
    if (key) await showOnce(this.dialogs, { heading: texts.ready(key.name), token: key.token, key });
  }

  private toggle({ id: ref, name, enabled }: Key): Promise<boolean> {
    return this.notices.attempt(
      async () =>
        (await this.confirmation.askToSwitch('key', { ref, name, enabled }, [texts.disableEffect])) &&
        updateKey({ path: { ref }, body: { enabled: !enabled } }),
    );
  }

  private revoke({ id: ref, name }: Key): Promise<boolean> {
    const question = {
      heading: accessTexts.ask(accessTexts.revoke, name),
      consequences: [texts.revokeEffect],
      action: accessTexts.revoke,
    };
    return this.notices.attempt(
      async () =>
        (await this.confirmation.askWithEffects({ kind: 'key', action: 'delete', ref }, question)) &&
        revokeKey({ path: { ref } }),
      accessTexts.revoked(name),
    );
  }
}
