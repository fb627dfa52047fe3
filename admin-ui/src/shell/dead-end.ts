import { Component, input } from '@angular/core';
import { MatButton } from '@angular/material/button';
import { RouterLink } from '@angular/router';
import { Empty } from '../kit/empty';
import { PageHeader } from '../kit/page-header';
import { texts } from './shell.texts';

@Component({
  selector: 'tw-dead-end',
  imports: [Empty, MatButton, PageHeader, RouterLink],
  template: `
    <tw-page-header [heading]="t[cause()]" />
    <tw-empty
      class="card"
      [icon]="cause() === 'forbidden' ? 'lock' : 'search'"
      [heading]="cause() === 'forbidden' ? t.forbiddenHint : t.notFoundHint"
    >
      <a matButton="outlined" routerLink="/">{{ t.home }}</a>
    </tw-empty>
  `,
  host: { class: 'stack' },
})
export class DeadEnd {
  readonly cause = input.required<'forbidden' | 'notFound'>();
  protected readonly t = texts;
}
