import { Component, inject } from '@angular/core';
import { MatButton } from '@angular/material/button';
import { listTokens, revokeToken, type Account, type Token } from '../../../api';
import { paged } from '../../../core/paged';
import { Session } from '../../../core/session';
import { urlState } from '../../../core/url-state';
import { Ago } from '../../../kit/ago';
import { Badge } from '../../../kit/badge';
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
import { accessTexts } from '../access.texts';
import { showOnce } from '../secret-dialog';
import { TokenDialog } from './token-dialog';
import { texts } from './tokens.texts';

@Component({
  selector: 'tw-tokens-page',
  imports: [Ago, Badge, Empty, Icon, List, MatButton, PageHeader, RowMenu, Search, Table],
  templateUrl: 'tokens-page.html',
  host: { class: 'stack' },
})
export default class TokensPage {
  private readonly dialogs = inject(Dialogs);
  private readonly notices = inject(Notices);
  private readonly confirmation = inject(Confirmation);
  protected readonly t = texts;
  protected readonly a = accessTexts;
  protected readonly session = inject(Session);
  protected readonly url = urlState('q');
  protected readonly tokens = paged(
    (page, signal) => listTokens({ query: { ...page, q: this.url.get('q') }, signal }),
    'change',
  );

  protected hasExpired({ expiresAt }: Token): boolean {
    return Date.parse(expiresAt) <= Date.now();
  }

  protected async create(account: Account): Promise<void> {
    const made = await this.dialogs.open(TokenDialog, account);
    if (made) await showOnce(this.dialogs, { heading: texts.ready(made.name), token: made.token });
  }

  protected commandsOf({ id: ref, name, owner }: Token): Command[] {
    const { revoke } = accessTexts;
    const question = { heading: accessTexts.ask(revoke, name), consequences: [texts.revokeEffect], action: revoke };
    const run = () =>
      this.notices.attempt(
        async () => (await this.confirmation.ask(question)) && revokeToken({ path: { ref } }),
        accessTexts.revoked(name),
      );
    const isOffered = this.session.can('manage') || owner === this.session.account()?.username;
    return [{ label: revoke, icon: 'delete', isDangerous: true, isOffered, run }];
  }
}
