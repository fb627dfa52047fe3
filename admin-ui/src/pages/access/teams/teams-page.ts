import { Component, inject } from '@angular/core';
import { MatButton } from '@angular/material/button';
import { deleteTeam, listTeams, type Team } from '../../../api';
import { paged } from '../../../core/paged';
import { Session } from '../../../core/session';
import { urlState } from '../../../core/url-state';
import { Badges } from '../../../kit/badges';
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
import { GrantSummary } from '../grant-summary';
import { TeamDialog } from './team-dialog';
import { texts } from './teams.texts';

@Component({
  selector: 'tw-teams-page',
  imports: [Badges, Empty, GrantSummary, Icon, List, MatButton, PageHeader, RowMenu, Search, Table],
  template: `
    <tw-page-header [heading]="t.teams" [lead]="t.lead">
      @if (session.can('manage')) {
        <button matButton="filled" type="button" (click)="edit()"><tw-icon name="add" />{{ t.newTeam }}</button>
      }
    </tw-page-header>
    <div class="filters">
      <tw-search [label]="t.find" [value]="url.get('q')" (valueChange)="url.set({ q: $event })" />
    </div>
    <tw-list class="card flush" [of]="teams" [filters]="url">
      <table twTable [attr.aria-label]="t.teams">
        <thead>
          <tr>
            <th>{{ t.name }}</th>
            <th>{{ t.members }}</th>
            <th>{{ a.grant }}</th>
            <th>
              <span class="unseen">{{ t.actions }}</span>
            </th>
          </tr>
        </thead>
        <tbody>
          @for (team of teams.items(); track team.id) {
            <tr>
              <td>
                <strong>{{ team.name }}</strong>
                <p class="muted small clamp">{{ team.description }}</p>
              </td>
              <td>
                <tw-badges [labels]="team.members" />
                @if (team.providerGroups.length) {
                  <p class="hint clamp">{{ t.follows(team.providerGroups.join(', ')) }}</p>
                }
              </td>
              <td><tw-grant-summary [grant]="team.grant" /></td>
              <td class="end"><tw-row-menu [name]="team.name" [commands]="commandsOf(team)" /></td>
            </tr>
          }
        </tbody>
      </table>
      <tw-empty icon="team" [heading]="t.empty" [hint]="t.emptyHint" />
    </tw-list>
  `,
  host: { class: 'stack' },
})
export default class TeamsPage {
  private readonly dialogs = inject(Dialogs);
  private readonly notices = inject(Notices);
  private readonly confirmation = inject(Confirmation);
  protected readonly t = texts;
  protected readonly a = accessTexts;
  protected readonly session = inject(Session);
  protected readonly url = urlState('q');
  protected readonly teams = paged(
    (page, signal) => listTeams({ query: { ...page, q: this.url.get('q') }, signal }),
    'change',
  );

  protected edit(team?: Team): Promise<undefined> {
    return this.dialogs.open(TeamDialog, { team }, 600);
  }

  protected commandsOf(team: Team): Command[] {
    if (!this.session.can('manage')) return [];
    return [
      { label: texts.edit, icon: 'edit', run: () => this.edit(team) },
      { label: texts.delete, icon: 'delete', isDangerous: true, run: () => this.delete(team) },
    ];
  }

  private delete({ id: ref, name }: Team): Promise<boolean> {
    const question = {
      heading: texts.ask(texts.delete, name),
      consequences: [texts.deleteEffect],
      action: texts.delete,
    };
    return this.notices.attempt(
      async () =>
        (await this.confirmation.askWithEffects({ kind: 'team', action: 'delete', ref }, question)) &&
        deleteTeam({ path: { ref }, query: { force: true } }),
      texts.deleted(name),
    );
  }
}
