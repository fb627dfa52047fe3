import { Component, effect, inject, input } from '@angular/core';
import { RouterLink } from '@angular/router';
import { Places } from '../core/places';
import { Titles } from '../core/titles';
import { Icon } from './icon';

/** Its content is the page's actions. What is marked `beside` follows the heading. */
@Component({
  selector: 'tw-page-header',
  imports: [Icon, RouterLink],
  template: `
    <div class="words">
      @if (back(); as back) {
        <a class="back small" [routerLink]="places.asLeft(back.link)"><tw-icon name="back" />{{ back.label }}</a>
      }
      <div class="row">
        <h1>{{ heading() }}</h1>
        <ng-content select="[beside]" />
      </div>
      @if (lead()) {
        <p class="muted">{{ lead() }}</p>
      }
    </div>
    <div class="row actions"><ng-content /></div>
  `,
  styles: `
    :host {
      display: flex;
      flex-wrap: wrap;
      align-items: flex-end;
      gap: 12px 24px;
      margin-bottom: 4px;
    }
    .words {
      display: grid;
      flex: 1 1 280px;
      gap: 4px;
      min-width: 0;
    }
    .back {
      --icon-size: 14px;
      display: flex;
      align-items: center;
      gap: 4px;
      width: fit-content;
      min-height: 24px;
      color: var(--muted);
    }
    .actions:empty {
      display: none;
    }
  `,
})
export class PageHeader {
  readonly heading = input.required<string>();
  readonly lead = input('');
  readonly back = input<{ link: string; label: string }>();
  protected readonly places = inject(Places);

  constructor() {
    const titles = inject(Titles);
    effect(() => titles.page.set(this.heading()));
  }
}
