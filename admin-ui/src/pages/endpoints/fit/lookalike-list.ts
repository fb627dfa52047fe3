import { Component, input } from '@angular/core';
import { listLookalikes } from '../../../api';
import { paged } from '../../../core/paged';
import { Empty } from '../../../kit/empty';
import { List } from '../../../kit/list';
import { texts } from './fit.texts';
import { ToolLine } from './tool-line';

const SHOWN_OF_SET = 12;

@Component({
  selector: 'tw-lookalike-list',
  imports: [Empty, List, ToolLine],
  template: `
    @if (sets.items().length) {
      <p class="muted">{{ t.lookalikesHint }}</p>
    }
    <tw-list class="card flush" [of]="sets">
      <ul class="items">
        @for (set of sets.items(); track $index) {
          <li class="columns">
            @for (tool of set.tools.slice(0, shown); track $index) {
              <tw-tool-line [tool]="tool" />
            }
            @if (set.tools.length > shown) {
              <p class="muted small">{{ t.andMore(set.tools.length - shown) }}</p>
            }
          </li>
        }
      </ul>
      <tw-empty icon="ok" [heading]="t.noLookalikes" />
    </tw-list>
  `,
  host: { class: 'stack tight' },
})
export class LookalikeList {
  /** What follows `/mcp/`. */
  readonly endpoint = input.required<string>();
  protected readonly t = texts;
  protected readonly shown = SHOWN_OF_SET;
  protected readonly sets = paged(
    (page, signal) => listLookalikes({ query: { ...page, endpoint: this.endpoint() }, signal }),
    'change',
  );
}
