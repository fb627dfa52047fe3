import { Component, computed, input } from '@angular/core';
import type { SearchResult } from '../../api';
import { format } from '../../core/format';
import { Meter } from '../../kit/meter';
import { EntryName } from './entry-name';
import { texts } from './tools.texts';

/** A tool's place in a ranking, and what it rests on. */
@Component({
  selector: 'tw-search-hit',
  imports: [EntryName, Meter],
  template: `
    <span class="rank muted strong">{{ rank() }}</span>
    <div class="words stack tight">
      <div>
        <tw-entry-name [entry]="hit()" />
        <p class="muted small clamp">{{ hit().description }}</p>
      </div>
      <details class="small">
        <summary>{{ t.why }}</summary>
        <dl class="facts">
          @for (field of fields(); track $index) {
            <dt>{{ field.label }}</dt>
            <dd>{{ field.text }}</dd>
          }
        </dl>
      </details>
    </div>
    <div class="scores small">
      @for (part of scores(); track $index) {
        <span [class.muted]="!$first" [class.strong]="$first">{{ part.label }}</span>
        <tw-meter [share]="part.value" />
        <span [class.muted]="!$first" [class.strong]="$first">{{ format.score(part.value) }}</span>
      }
    </div>
  `,
  styles: `
    :host {
      display: flex;
      flex-wrap: wrap;
      align-items: flex-start;
      gap: 8px 16px;
    }
    .rank {
      min-width: 2ch;
      text-align: end;
    }
    .words {
      flex: 100 1 240px;
    }
    .scores {
      display: grid;
      flex: 1 1 220px;
      grid-template-columns: auto 1fr auto;
      align-items: center;
      gap: 2px 10px;
      font-variant-numeric: tabular-nums;
    }
  `,
})
export class SearchHit {
  readonly hit = input.required<SearchResult['items'][number]>();
  readonly rank = input.required<number>();
  protected readonly t = texts;
  protected readonly format = format;

  protected readonly scores = computed(() => {
    const { score, semanticScore, lexicalScore } = this.hit();
    const meaning = semanticScore === null ? [] : [{ label: texts.meaning, value: semanticScore }];
    return [{ label: texts.score, value: score }, ...meaning, { label: texts.wordsScore, value: lexicalScore }];
  });

  protected readonly fields = computed(() => {
    const { searchedFields, searchableText, semanticScore } = this.hit();
    const labels: Partial<Record<string, string>> = texts.fields;
    const searched = Object.entries(searchedFields).map(([name, text]) => ({ label: labels[name] ?? name, text }));
    return [...searched, { label: texts.embedded, text: semanticScore === null ? '' : searchableText }].filter(
      ({ text }) => text,
    );
  });
}
