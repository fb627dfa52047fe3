import { Component, input } from '@angular/core';
import { MatTabLink, MatTabNav, MatTabNavPanel } from '@angular/material/tabs';
import { RouterLink, RouterLinkActive, RouterOutlet, type IsActiveMatchOptions } from '@angular/router';

export interface Tab {
  link: string;
  label: string;
  count?: number;
}

const BY_PATH: IsActiveMatchOptions = {
  paths: 'exact',
  queryParams: 'ignored',
  fragment: 'ignored',
  matrixParams: 'ignored',
};

/** A page's child routes as tabs. */
@Component({
  selector: 'tw-tabs',
  imports: [MatTabLink, MatTabNav, MatTabNavPanel, RouterLink, RouterLinkActive, RouterOutlet],
  template: `
    <nav mat-tab-nav-bar [mat-stretch-tabs]="false" [tabPanel]="panel" [attr.aria-label]="label()">
      @for (tab of tabs(); track tab.link) {
        <a
          #link="routerLinkActive"
          mat-tab-link
          routerLinkActive
          [routerLinkActiveOptions]="byPath"
          [routerLink]="tab.link"
          [active]="link.isActive"
        >
          {{ tab.label }}
          @if (tab.count !== undefined) {
            <span class="muted small">{{ tab.count }}</span>
          }
        </a>
      }
    </nav>
    <mat-tab-nav-panel #panel><router-outlet /></mat-tab-nav-panel>
  `,
  host: { class: 'stack' },
  styles: 'span { margin-left: 6px }',
})
export class Tabs {
  readonly tabs = input.required<Tab[]>();
  readonly label = input.required<string>();
  protected readonly byPath = BY_PATH;
}
