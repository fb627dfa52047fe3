import { Component, inject } from '@angular/core';
import { MatButton } from '@angular/material/button';
import { RouterLink } from '@angular/router';
import { deleteOAuthClient, listOAuthClients, type OAuthClient } from '../../../api';
import { format } from '../../../core/format';
import { paged } from '../../../core/paged';
import { Session } from '../../../core/session';
import { urlState } from '../../../core/url-state';
import { Ago } from '../../../kit/ago';
import { Confirmation } from '../../../kit/confirmation';
import { Dialogs } from '../../../kit/dialogs';
import { Empty } from '../../../kit/empty';
import { Icon } from '../../../kit/icon';
import { List } from '../../../kit/list';
import { Notices } from '../../../kit/notices';
import { PageHeader } from '../../../kit/page-header';
import { RowMenu, type Command } from '../../../kit/row-menu';
import { Search } from '../../../kit/search';
import { Table } from '../../../kit/table';
import { ClientDialog } from './client-dialog';
import { ClientReadyDialog } from './client-ready-dialog';
import { texts } from './clients.texts';

@Component({
  selector: 'tw-oauth-clients-page',
  imports: [Ago, Empty, Icon, List, MatButton, PageHeader, RouterLink, RowMenu, Search, Table],
  templateUrl: 'oauth-clients-page.html',
  host: { class: 'stack' },
})
export default class OAuthClientsPage {
  private readonly dialogs = inject(Dialogs);
  private readonly notices = inject(Notices);
  private readonly confirmation = inject(Confirmation);
  protected readonly t = texts;
  protected readonly format = format;
  protected readonly session = inject(Session);
  protected readonly url = urlState('q');
  protected readonly clients = paged(
    (page, signal) => listOAuthClients({ query: { ...page, q: this.url.get('q') }, signal }),
    'change',
  );

  protected async create(): Promise<void> {
    const made = await this.dialogs.open(ClientDialog, undefined);
    if (made) await this.dialogs.open(ClientReadyDialog, made, 640, { disableClose: true, closeOnNavigation: false });
  }

  protected commandsOf({ id: ref, name, authorizations }: OAuthClient): Command[] {
    const action = texts.delete;
    const question = { heading: texts.ask(action, name), consequences: [texts.deleteEffect(authorizations)], action };
    const run = () =>
      this.notices.attempt(
        async () => (await this.confirmation.ask(question)) && deleteOAuthClient({ path: { ref } }),
        texts.deleted(name),
      );
    return [{ label: action, icon: 'delete', isDangerous: true, isOffered: this.session.can('manage'), run }];
  }
}
