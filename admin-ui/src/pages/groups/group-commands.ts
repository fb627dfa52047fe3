import { inject, Injectable } from '@angular/core';
import { Router } from '@angular/router';
import { deleteGroup, type Group } from '../../api';
import { Places } from '../../core/places';
import { Session } from '../../core/session';
import { Confirmation } from '../../kit/confirmation';
import { Notices } from '../../kit/notices';
import type { Command } from '../../kit/row-menu';
import { texts } from './groups.texts';

@Injectable({ providedIn: 'root' })
export class GroupCommands {
  private readonly session = inject(Session);
  private readonly router = inject(Router);
  private readonly places = inject(Places);
  private readonly notices = inject(Notices);
  private readonly confirmation = inject(Confirmation);

  of(group: Group): Command[] {
    if (!this.session.can('manage')) return [];
    return [
      { label: texts.edit, icon: 'edit', run: () => this.router.navigate(['/groups', group.id, 'edit']) },
      { label: texts.delete, icon: 'delete', isDangerous: true, run: () => this.delete(group) },
    ];
  }

  private delete({ id: ref, name, inFile }: Group): Promise<boolean> {
    const consequences = [texts.deleteEffect, ...(inFile ? [texts.inFile] : [])];
    const question = { heading: texts.ask(texts.delete, name), consequences, action: texts.delete };
    return this.notices.attempt(async () => {
      if (!(await this.confirmation.askWithEffects({ kind: 'group', action: 'delete', ref }, question))) return false;
      await deleteGroup({ path: { ref }, query: { force: true } });
      await this.router.navigateByUrl(this.places.asLeft('/groups'));
      return true;
    }, texts.deleted(name));
  }
}
