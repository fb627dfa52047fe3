import { Component, computed, input } from '@angular/core';
import { getVersion, type Hint } from '../../api';
import { load } from '../../core/load';
import { Callout } from '../../kit/callout';
import { Code } from '../../kit/code';
import { LoadState } from '../../kit/load-state';
import { MarkedText } from './marked-text';
import { texts } from './review.texts';
import { beginningOf, escapedJson } from './shown-text';

/** A browser takes seconds to lay out megabytes of text. */
const MAX_SHOWN = 100_000;

/** One wording: its hints, and what it changes. Its content follows once that is there to be read. */
@Component({
  selector: 'tw-version-diff',
  imports: [Callout, Code, LoadState, MarkedText],
  template: `
    <tw-load-state [of]="detail" />
    @if (detail.value(); as version) {
      @if (version.hints.length) {
        <tw-callout tone="warn">
          @for (hint of version.hints; track $index) {
            <p>
              <strong>{{ t.hintKinds[hint.kind] }}</strong>&ngsp;<span class="muted small">{{ hint.field }}</span>
              <br /><tw-marked-text class="mono" [text]="isExcerpt(hint) ? '…' + hint.detail + '…' : hint.detail" />
            </p>
          }
          <p class="muted small">{{ t.onlyHints }}</p>
        </tw-callout>
      }
      <p class="muted small">
        {{ version.comparedWith ? (version.differences.length ? t.compared : t.sameFields) : t.notCompared }}
        {{ version.hints.length ? '' : t.noHints }}
      </p>
      @if (differences().shown.length) {
        <dl [class.new]="!version.comparedWith">
          @for (difference of differences().shown; track $index) {
            <div>
              <dt><tw-marked-text class="mono" [text]="difference.field" /></dt>
              <dd>
                @for (part of difference.parts; track $index) {
                  @switch (part.change) {
                    @case ('added') {
                      <ins [attr.data-said]="t.added"><tw-marked-text [text]="part.text" /></ins>
                    }
                    @case ('removed') {
                      <del [attr.data-said]="t.removed"><tw-marked-text [text]="part.text" /></del>
                    }
                    @default {
                      <tw-marked-text [text]="part.text" />
                    }
                  }
                }
              </dd>
            </div>
          }
        </dl>
      }
      @if (differences().rest; as rest) {
        <tw-callout tone="warn">{{ t.cut(rest) }}</tw-callout>
      }
      <details class="small">
        <summary>{{ t.whole }}</summary>
        <tw-code [label]="t.whole" [text]="json()" />
      </details>
      <ng-content />
    }
  `,
  host: { class: 'stack tight' },
  styles: `
    dl {
      overflow: hidden;
      border: 1px solid var(--line);
      border-radius: 8px;
    }
    dl > div {
      display: flex;
      flex-wrap: wrap;
      gap: 2px 16px;
      padding: 8px 12px;
    }
    dl > div + div {
      border-top: 1px solid var(--line);
    }
    dt {
      flex: 0 1 260px;
      color: var(--muted);
      overflow-wrap: anywhere;
    }
    dd {
      flex: 1 1 280px;
      min-width: 0;
      white-space: break-spaces;
    }
    ins {
      background: var(--good-soft);
      color: var(--good);
      text-underline-offset: 3px;
    }
    .new ins {
      text-decoration: none;
    }
    del + ins {
      margin-left: 3px;
    }
    del {
      background: var(--bad-soft);
      color: var(--bad);
    }
    /* Most screen readers say nothing of these elements. */
    :is(ins, del)::before {
      content: '' / attr(data-said);
    }
  `,
})
export class VersionDiff {
  readonly versionId = input.required<string>();
  protected readonly t = texts;
  protected readonly detail = load((signal) => getVersion({ path: { ref: this.versionId() }, signal }), 'change');
  protected readonly differences = computed(() => beginningOf(this.detail.value()?.differences ?? [], MAX_SHOWN));
  protected readonly json = computed(() => escapedJson(this.detail.value()?.definition ?? {}));

  protected isExcerpt({ kind, field }: Hint): boolean {
    return field !== '' && (kind === 'invisible' || kind === 'addresses-model');
  }
}
