import { Component, computed, inject } from '@angular/core';
import { MatIconButton } from '@angular/material/button';
import { RouterLink, RouterLinkActive } from '@angular/router';
import { listVersions } from '../api';
import { Live } from '../core/live';
import { load } from '../core/load';
import { Session } from '../core/session';
import { Badge } from '../kit/badge';
import { Icon } from '../kit/icon';
import { Preferences } from '../kit/preferences';
import { sections } from './sections';
import { texts } from './shell.texts';

@Component({
  selector: 'tw-sidebar',
  imports: [Badge, Icon, MatIconButton, Preferences, RouterLink, RouterLinkActive],
  template: `
    <div class="row line top">
      <a class="brand grow" routerLink="/"><img src="logo.svg" alt="" width="26" height="26" />Toolway</a>
      <tw-preferences />
    </div>
    <nav [attr.aria-label]="t.navigation">
      @for (section of sections(); track $index) {
        <div class="section">
          @if (section.heading) {
            <span class="heading">{{ section.heading }}</span>
          }
          @for (link of section.links; track link.path) {
            <a routerLinkActive ariaCurrentWhenActive="page" [routerLink]="link.path">
              <tw-icon [name]="link.icon" /><span class="grow">{{ link.label }}</span>
              @if (link.path === '/servers' && failing()) {
                <tw-badge tone="bad" [title]="t.failing(failing())">{{ failing() }}</tw-badge>
              }
              @if (link.path === '/review' && waiting.value()?.total; as count) {
                <tw-badge tone="warn" [title]="t.waiting(count)">{{ count }}</tw-badge>
              }
            </a>
          }
        </div>
      }
    </nav>
    @if (session.account(); as account) {
      <div class="row line account">
        <a class="grow" routerLink="/account" [title]="t.account">
          <span class="avatar" aria-hidden="true">{{ account.username.slice(0, 1).toUpperCase() }}</span>
          <span class="who grow">
            <strong>{{ account.username }}</strong>
            <span class="muted small">{{ t.roles[account.role] }}</span>
          </span>
        </a>
        <button
          matIconButton
          type="button"
          [title]="t.signOut"
          [attr.aria-label]="t.signOut"
          (click)="session.signOut()"
        >
          <tw-icon name="signOut" />
        </button>
      </div>
    }
  `,
  styleUrl: 'sidebar.scss',
})
export class Sidebar {
  private readonly live = inject(Live);
  protected readonly t = texts;
  protected readonly session = inject(Session);

  protected readonly sections = computed(() =>
    sections()
      .map((section) => ({ ...section, links: section.links.filter(({ needs }) => this.session.can(needs)) }))
      .filter(({ links }) => links.length > 0),
  );

  private readonly mayObserve = computed(() => this.session.can('observe'));
  protected readonly waiting = load(
    (signal) => (this.mayObserve() ? listVersions({ query: { waiting: true, limit: 1 }, signal }) : undefined),
    'change',
    'server',
  );
  protected readonly failing = computed(() => this.live.status()?.failingServers ?? 0);
}
