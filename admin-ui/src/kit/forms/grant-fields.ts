import { Component, computed, inject, input } from '@angular/core';
import { listEndpoints, listGroups, listServers } from '../../api';
import { allPages, load } from '../../core/load';
import { Session } from '../../core/session';
import { defineTexts } from '../../core/texts';
import { LoadState } from '../load-state';
import { Segments } from '../segments';
import { controlState } from './control-state';
import type { GrantForm } from './grant-form';
import { Names } from './names';
import { optionsOf } from './select';

const texts = defineTexts(
  {
    reach: { chosen: 'What is chosen below', all: 'Everything' },
    groupsHint: 'A group grants what it selects.',
    serversHint: 'A server is granted whole.',
    nothing: 'With none chosen, this grants nothing.',
  },
  {
    reach: { chosen: '指定的分组和服务器', all: '全部' },
    groupsHint: '授权分组即授权其选中的内容。',
    serversHint: '授权服务器即授权其全部内容。',
    nothing: '未选择任何项时，不授予任何权限。',
  },
);

async function everything(signal: AbortSignal) {
  const [groups, servers] = await Promise.all([
    allPages((query) => listGroups({ query, signal })),
    allPages((query) => listServers({ query, signal })),
  ]);
  return { groups: groups.map(({ name }) => name), servers: servers.map(({ name }) => name) };
}

/** A member knows of groups and servers only as endpoints. */
async function granted(signal: AbortSignal) {
  const endpoints = await allPages((query) => listEndpoints({ query, signal }));
  const names = (wanted: string) => endpoints.filter(({ kind }) => kind === wanted).map(({ name }) => name);
  return { groups: names('group'), servers: names('server') };
}

@Component({
  selector: 'tw-grant-fields',
  imports: [LoadState, Names, Segments],
  template: `
    @let grant = state.value();
    <div>
      <span class="label">{{ label() }}</span>
      <tw-segments
        [label]="label()"
        [options]="optionsOf(t.reach)"
        [value]="grant.all ? 'all' : 'chosen'"
        [disabled]="state.isDisabled()"
        (valueChange)="setAll($event === 'all')"
      />
      <p class="hint">{{ hint() }} {{ grant.all || grant.groups.length || grant.servers.length ? '' : t.nothing }}</p>
    </div>
    @if (!grant.all) {
      @if (choices.failure()) {
        <tw-load-state [of]="choices" />
      }
      <div class="columns">
        <tw-names
          [label]="t.groups"
          [hint]="t.groupsHint"
          [options]="choices.value()?.groups"
          [control]="form().controls.groups"
        />
        <tw-names
          [label]="t.servers"
          [hint]="t.serversHint"
          [options]="choices.value()?.servers"
          [control]="form().controls.servers"
        />
      </div>
    }
  `,
  host: { class: 'stack tight' },
})
export class GrantFields {
  readonly form = input.required<GrantForm>();
  readonly label = input.required<string>();
  readonly hint = input('');
  private readonly session = inject(Session);
  protected readonly t = texts;
  protected readonly optionsOf = optionsOf;
  protected readonly state = controlState(() => this.form());
  private readonly readChoices = computed(() => (this.session.can('observe') ? everything : granted));
  protected readonly choices = load((signal) => this.readChoices()(signal));

  protected setAll(all: boolean): void {
    this.form().controls.all.markAsDirty();
    this.form().patchValue({ all });
  }
}
