import { Component, inject } from '@angular/core';
import { MatButton } from '@angular/material/button';
import { Router } from '@angular/router';
import { deleteUser, listUsers, updateUser, type User } from '../../../api';
import { paged } from '../../../core/paged';
import { Session } from '../../../core/session';
import { urlState } from '../../../core/url-state';
import { Ago } from '../../../kit/ago';
import { Badge } from '../../../kit/badge';
import { Badges } from '../../../kit/badges';
import { Confirmation } from '../../../kit/confirmation';
import { Dialogs } from '../../../kit/dialogs';
import { Empty } from '../../../kit/empty';
import { Filter } from '../../../kit/filter';
import type { Grant } from '../../../kit/forms/grant-form';
import { optionsOf } from '../../../kit/forms/select';
import { Icon } from '../../../kit/icon';
import { List } from '../../../kit/list';
import { Notices } from '../../../kit/notices';
import { PageHeader } from '../../../kit/page-header';
import { RowMenu, type Command } from '../../../kit/row-menu';
import { Search } from '../../../kit/search';
import { Table } from '../../../kit/table';
import { GrantSummary } from '../grant-summary';
import { UserDialog } from './user-dialog';
import { texts } from './users.texts';

const ROLES = Object.keys(texts.roles) as User['role'][];

@Component({
  selector: 'tw-users-page',
  imports: [Ago, Badge, Badges, Empty, Filter, GrantSummary, Icon, List, MatButton, PageHeader, RowMenu, Search, Table],
  templateUrl: 'users-page.html',
  host: { class: 'stack' },
})
export default class UsersPage {
  private readonly router = inject(Router);
  private readonly dialogs = inject(Dialogs);
  private readonly notices = inject(Notices);
  private readonly confirmation = inject(Confirmation);
  protected readonly t = texts;
  protected readonly optionsOf = optionsOf;
  protected readonly session = inject(Session);
  protected readonly url = urlState('q', 'role');

  protected readonly users = paged(
    (page, signal) =>
      listUsers({ query: { ...page, q: this.url.get('q'), role: this.url.oneOf('role', ROLES) }, signal }),
    'change',
  );

  /** An admin reaches everything and an auditor nothing, whatever is stored. */
  protected grantOf({ role, grant }: User): Grant {
    return role === 'admin' || role === 'auditor' ? { all: role === 'admin', groups: [], servers: [] } : grant;
  }

  protected edit(user?: User): Promise<undefined> {
    return this.dialogs.open(UserDialog, { user }, 600);
  }

  protected commandsOf(user: User): Command[] {
    const isOffered = this.session.can('manage');
    const go = (path: string) => () => this.router.navigate([path], { queryParams: { user: user.username } });
    return [
      { label: texts.edit, icon: 'edit', isOffered, run: () => this.edit(user) },
      { label: texts.seeAccess, icon: 'view', run: go('/view-as') },
      { label: texts.seeCalls, icon: 'activity', run: go('/calls') },
      { label: texts.authorizedClients, icon: 'authorization', run: go('/authorizations') },
      { label: user.enabled ? texts.disable : texts.enable, icon: 'power', isOffered, run: () => this.toggle(user) },
      { label: texts.delete, icon: 'delete', isOffered, isDangerous: true, run: () => this.delete(user) },
    ];
  }

  private toggle({ id: ref, username: name, enabled }: User): Promise<boolean> {
    return this.notices.attempt(
      async () =>
        (await this.confirmation.askToSwitch('user', { ref, name, enabled }, [texts.disableEffect])) &&
        updateUser({ path: { ref }, body: { enabled: !enabled } }),
    );
  }

  private delete({ id: ref, username }: User): Promise<boolean> {
    const question = {
      heading: texts.ask(texts.delete, username),
      consequences: [texts.deleteEffect],
      action: texts.delete,
    };
    return this.notices.attempt(
      async () =>
        (await this.confirmation.askWithEffects({ kind: 'user', action: 'delete', ref }, question)) &&
        deleteUser({ path: { ref } }),
      texts.deleted(username),
    );
  }
}
