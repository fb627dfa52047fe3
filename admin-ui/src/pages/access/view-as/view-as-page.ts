import { Component, computed, inject } from '@angular/core';
import { MatButton } from '@angular/material/button';
import { listView, listCatalog } from '../../../api';
import { paged } from '../../../core/paged';
import { urlState } from '../../../core/url-state';
import { Dialogs } from '../../../kit/dialogs';
import { Empty } from '../../../kit/empty';
import { endpointPath } from '../../../kit/endpoint-label';
import { Filter } from '../../../kit/filter';
import { optionsOf } from '../../../kit/forms/select';
import { KeyPick } from '../../../kit/key-pick';
import { List } from '../../../kit/list';
import { PageHeader } from '../../../kit/page-header';
import { Pick, type Suggest } from '../../../kit/pick';
import { Search } from '../../../kit/search';
import { Segments } from '../../../kit/segments';
import { suggest } from '../../../kit/suggestions';
import { texts } from './view-as.texts';
import { WhyDialog } from './why-dialog';

@Component({
  selector: 'tw-view-as-page',
  imports: [Empty, Filter, KeyPick, List, MatButton, PageHeader, Pick, Search, Segments],
  templateUrl: 'view-as-page.html',
  host: { class: 'stack' },
  styles: '.filters > .ask { flex: 2 1 240px; max-width: 420px }',
})
export default class ViewAsPage {
  private readonly dialogs = inject(Dialogs);
  protected readonly t = texts;
  protected readonly optionsOf = optionsOf;
  protected readonly suggest = suggest;
  protected readonly url = urlState('as', 'key', 'user', 'endpoint', 'kind');
  protected readonly filter = urlState('q');
  protected readonly who = computed(
    (): 'key' | 'user' | 'anonymous' =>
      this.url.oneOf('as', ['key', 'user', 'anonymous']) ?? (this.url.get('user') ? 'user' : 'key'),
  );
  protected readonly kind = computed(
    (): 'tools' | 'prompts' | 'resources' => this.url.oneOf('kind', ['prompts', 'resources']) ?? 'tools',
  );
  protected readonly kinds = computed(() =>
    optionsOf(texts.kinds).filter(({ value }) => value !== 'resourceTemplates'),
  );

  protected readonly subject = computed(() => {
    const [who, endpoint] = [this.who(), endpointPath(this.url.get('endpoint'))];
    if (who === 'anonymous') return { anonymous: true, endpoint };
    return this.url.get(who) === undefined ? undefined : { [who]: this.url.get(who), endpoint };
  });

  protected readonly entries = paged(
    (page, signal) => {
      const subject = this.subject();
      return (
        subject && listView({ query: { ...page, ...subject, kind: this.kind(), q: this.filter.get('q') }, signal })
      );
    },
    'change',
    'server',
  );

  /** What is switched off is in no list, so the typed name is on offer too. */
  protected readonly suggestNames: Suggest = async (query, signal) => {
    const { items } = await listCatalog({ query: { ...query, kind: this.kind() }, signal });
    const names = new Set([...items.map(({ name }) => name), ...(query.q ? [query.q] : [])]);
    return [...names].map((name) => ({ value: name, label: name }));
  };

  protected explain(name: string | undefined): void {
    const kind = this.kind();
    if (name && kind !== 'resources') void this.dialogs.open(WhyDialog, { ...this.subject(), kind, name });
  }
}
