import { Component, inject } from '@angular/core';
import { MatButton } from '@angular/material/button';
import { RouterLink } from '@angular/router';
import { listAuthorizations, revokeAuthorization, type Authorization } from '../../../api';
import { paged } from '../../../core/paged';
import { Session } from '../../../core/session';
import { urlState } from '../../../core/url-state';
import { Ago } from '../../../kit/ago';
import { Confirmation } from '../../../kit/confirmation';
import { Empty } from '../../../kit/empty';
import { endpointLabel } from '../../../kit/endpoint-label';
import { List } from '../../../kit/list';
import { Notices } from '../../../kit/notices';
import { PageHeader } from '../../../kit/page-header';
import { Pick } from '../../../kit/pick';
import { RowMenu, type Command } from '../../../kit/row-menu';
import { Search } from '../../../kit/search';
import { suggest } from '../../../kit/suggestions';
import { Table } from '../../../kit/table';
import { accessTexts } from '../access.texts';
import { texts } from './clients.texts';

@Component({
  selector: 'tw-authorizations-page',
  imports: [Ago, Empty, List, MatButton, PageHeader, Pick, RouterLink, RowMenu, Search, Table],
  templateUrl: 'authorizations-page.html',
  host: { class: 'stack' },
})
export default class AuthorizationsPage {
  private readonly notices = inject(Notices);
  private readonly confirmation = inject(Confirmation);
  protected readonly t = texts;
  protected readonly a = accessTexts;
  protected readonly suggest = suggest;
  protected readonly endpointLabel = endpointLabel;
  protected readonly session = inject(Session);
  protected readonly url = urlState('q', 'user');
  protected readonly authorizations = paged(
    (page, signal) =>
      listAuthorizations({ query: { ...page, q: this.url.get('q'), user: this.url.get('user') }, signal }),
    'change',
  );

  protected commandsOf({ id: ref, clientName, username }: Authorization): Command[] {
    const action = texts.revoke;
    const question = { heading: texts.ask(action, clientName), consequences: [texts.revokeEffect(username)], action };
    const run = () =>
      this.notices.attempt(
        async () => (await this.confirmation.ask(question)) && revokeAuthorization({ path: { ref } }),
        texts.revoked(clientName),
      );
    const isOffered = this.session.can('manage') || username === this.session.account()?.username;
    return [{ label: action, icon: 'delete', isDangerous: true, isOffered, run }];
  }
}
