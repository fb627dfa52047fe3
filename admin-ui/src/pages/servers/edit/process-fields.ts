import { Component, input } from '@angular/core';
import { Field } from '../../../kit/forms/field';
import { Pairs } from '../../../kit/forms/pairs';
import { texts } from './editor.texts';
import type { ProcessControls } from './server-form';

@Component({
  selector: 'tw-process-fields',
  imports: [Field, Pairs],
  template: `
    <div class="columns">
      <tw-field mono placeholder="npx" [label]="t.command" [hint]="t.commandHint" [control]="controls().command" />
      <tw-field mono [label]="t.cwd" [placeholder]="t.optional" [control]="controls().cwd" />
    </div>
    <tw-field mono type="area" [label]="t.args" [hint]="t.argsHint" [control]="controls().args" />
    <tw-pairs secret [label]="t.env" [hint]="t.secretHint" [control]="controls().env" />
  `,
  host: { class: 'stack' },
})
export class ProcessFields {
  readonly controls = input.required<ProcessControls>();
  protected readonly t = texts;
}
