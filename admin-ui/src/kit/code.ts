import { Component, input } from '@angular/core';
import { defineTexts } from '../core/texts';
import { CopyButton } from './copy-button';

/** A browser takes seconds to lay out megabytes of text. */
const MAX_SHOWN = 100_000;

const texts = defineTexts(
  { cut: 'Only the beginning is shown. Copy it to get all of it.' },
  { cut: '仅显示开头部分。复制可获得全部内容。' },
);

/** Text to read exactly, or to copy. */
@Component({
  selector: 'tw-code',
  imports: [CopyButton],
  template: `
    <pre tabindex="0" role="group" [attr.aria-label]="label()">{{ text().slice(0, maxShown) }}</pre>
    <tw-copy [text]="text()" [label]="label()" />
    @if (text().length > maxShown) {
      <p class="muted small">{{ t.cut }}</p>
    }
  `,
  styles: `
    :host {
      position: relative;
      display: block;
      min-width: 0;
    }
    pre {
      max-height: 420px;
      padding: 10px 48px 10px 12px;
      overflow: auto;
      border: 1px solid var(--line);
      border-radius: 8px;
      background: var(--page);
      line-height: 1.25rem;
      overflow-wrap: anywhere;
      white-space: pre-wrap;
    }
    tw-copy {
      position: absolute;
      top: 3px;
      right: 4px;
    }
  `,
})
export class Code {
  readonly text = input.required<string>();
  readonly label = input.required<string>();
  protected readonly t = texts;
  protected readonly maxShown = MAX_SHOWN;
}
