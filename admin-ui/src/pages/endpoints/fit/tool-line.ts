import { Component, input } from '@angular/core';
import { RouterLink } from '@angular/router';
import type { CatalogEntry } from '../../../api';

/** A tool, linked to where it can be switched off or described anew. */
@Component({
  selector: 'tw-tool-line',
  imports: [RouterLink],
  template: `
    <a class="mono strong" [routerLink]="['/servers', tool().server, 'tools']" [queryParams]="{ q: tool().ownName }">{{
      tool().name
    }}</a>
    <p class="muted small clamp">{{ tool().description }}</p>
  `,
  styles: ':host { display: block }',
})
export class ToolLine {
  readonly tool = input.required<Pick<CatalogEntry, 'name' | 'ownName' | 'server' | 'description'>>();
}
