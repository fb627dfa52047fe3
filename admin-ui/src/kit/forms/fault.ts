import { Component, input } from '@angular/core';

/** What is wrong with a control that is no single input. A refused form puts the focus on it. */
@Component({
  selector: 'tw-fault',
  template: `
    @if (text()) {
      <p role="alert" tabindex="-1" data-fault>{{ text() }}</p>
    }
  `,
  host: { '[hidden]': '!text()' },
  styles: 'p { margin-top: 4px; color: var(--bad); font-size: 0.75rem }',
})
export class Fault {
  readonly text = input.required<string>();
}
