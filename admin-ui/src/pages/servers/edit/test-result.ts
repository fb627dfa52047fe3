import { afterNextRender, Component, ElementRef, inject, input } from '@angular/core';
import type { ServerTest } from '../../../api';
import { Badges } from '../../../kit/badges';
import { Callout } from '../../../kit/callout';
import { FailureReport } from '../failure-report';
import { texts } from './editor.texts';

@Component({
  selector: 'tw-test-result',
  imports: [Badges, Callout, FailureReport],
  template: `
    @if (result().failure; as failure) {
      <tw-failure-report [failure]="failure" />
    } @else {
      <tw-callout tone="good">
        <strong>{{ t.works(result().tools.length) }}</strong>
        <tw-badges [labels]="names()" />
      </tw-callout>
    }
  `,
  host: { role: 'status' },
})
export class TestResult {
  readonly result = input.required<ServerTest>();
  protected readonly t = texts;

  constructor() {
    const host = inject<ElementRef<HTMLElement>>(ElementRef).nativeElement;
    afterNextRender(() => host.scrollIntoView({ block: 'nearest' }));
  }

  protected names(): string[] {
    return this.result().tools.map(({ name }) => name);
  }
}
