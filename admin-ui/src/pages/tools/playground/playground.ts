import { Component } from '@angular/core';
import { listCatalog } from '../../../api';
import { allPages, load } from '../../../core/load';
import { urlState } from '../../../core/url-state';
import { Empty } from '../../../kit/empty';
import { LoadState } from '../../../kit/load-state';
import { Pick } from '../../../kit/pick';
import { suggest } from '../../../kit/suggestions';
import { texts } from './playground.texts';
import { TrialPanel } from './trial-panel';

@Component({
  selector: 'tw-playground',
  imports: [Empty, LoadState, Pick, TrialPanel],
  template: `
    <tw-pick
      [label]="t.chooseTool"
      [suggest]="suggest.tools"
      [value]="url.get('kind') ? undefined : (found.value()?.at(0)?.name ?? url.get('name'))"
      (valueChange)="url.set({ name: $event, kind: undefined, server: undefined })"
    />
    <tw-load-state [of]="found" />
    @for (entry of found.value(); track entry.kind + entry.server + entry.name) {
      <tw-trial-panel [entry]="entry" />
    } @empty {
      @if (found.value()) {
        <tw-empty class="card" icon="search" [heading]="t.missing" [hint]="t.missingHint" />
      } @else if (!url.get('name')) {
        <tw-empty class="card" icon="test" [heading]="t.empty" [hint]="t.emptyHint" />
      }
    }
  `,
  host: { class: 'stack' },
  styles: 'tw-pick { max-width: 480px }',
})
export default class Playground {
  protected readonly t = texts;
  protected readonly suggest = suggest;
  protected readonly url = urlState('kind', 'server', 'name');

  /** One entry or none. It is not read again, as that would empty its form. */
  protected readonly found = load((signal) => {
    const [name, server] = [this.url.get('name'), this.url.get('server')];
    const kind = this.url.oneOf('kind', ['prompts', 'resources', 'resourceTemplates']);
    if (name === undefined) return undefined;
    return allPages((page) =>
      listCatalog({ query: { ...page, kind, server, q: server ? undefined : name }, signal }),
    ).then((entries) => entries.filter((entry) => (server ? entry.ownName : entry.name) === name).slice(0, 1));
  });
}
