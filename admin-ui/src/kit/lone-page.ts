import { Component, effect, inject, input } from '@angular/core';
import { Titles } from '../core/titles';
import { Preferences } from './preferences';

/** The frame of a page outside the shell. Its content fills one card. */
@Component({
  selector: 'tw-lone-page',
  imports: [Preferences],
  template: `
    <main class="centered stack">
      <img src="logo.svg" alt="" width="44" height="44" />
      <h1>{{ heading() }}</h1>
      <div class="card stack"><ng-content /></div>
      <tw-preferences />
    </main>
  `,
  styles: `
    h1 {
      text-align: center;
    }
    .card {
      width: 100%;
      max-width: var(--card-width, 380px);
      margin-top: 8px;
      padding: 24px;
    }
  `,
})
export class LonePage {
  readonly heading = input.required<string>();
  /** For the tab, where it differs from the heading. */
  readonly shortHeading = input<string>();

  constructor() {
    const titles = inject(Titles);
    effect(() => titles.page.set(this.shortHeading() ?? this.heading()));
  }
}
