import { Component, input, output } from '@angular/core';
import { words } from '../core/texts';
import { endpointLabel, endpointPath } from './endpoint-label';
import { Pick } from './pick';
import { suggest } from './suggestions';

/** One endpoint, held as what follows `/mcp/`. */
@Component({
  selector: 'tw-endpoint-pick',
  imports: [Pick],
  template: `
    @let chosen = path();
    <span class="label">{{ t.endpoint }}</span>
    <tw-pick
      [label]="t.endpoint"
      [placeholder]="placeholder()"
      [suggest]="suggest.endpoints"
      [isOptional]="false"
      [value]="chosen === undefined ? undefined : endpointLabel(chosen)"
      (valueChange)="pathChange.emit(endpointPath($event) ?? '')"
    />
  `,
  styles: ':host { display: block }',
})
export class EndpointPick {
  readonly path = input.required<string | undefined>();
  readonly placeholder = input<string>();
  readonly pathChange = output<string>();
  protected readonly t = words;
  protected readonly suggest = suggest;
  protected readonly endpointLabel = endpointLabel;
  protected readonly endpointPath = endpointPath;
}
