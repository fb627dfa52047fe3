import { Component, computed, inject, input } from '@angular/core';
import { RouterLink } from '@angular/router';
import type { Server } from '../../../api';
import { Session } from '../../../core/session';
import { Badges } from '../../../kit/badges';
import { texts } from './credentials.texts';

@Component({
  selector: 'tw-per-user-card',
  imports: [Badges, RouterLink],
  template: `
    <header class="stack tight">
      <h2>{{ t.perUser }}</h2>
      <p class="muted">{{ t.perUserHint }}</p>
    </header>
    <dl class="facts small">
      <dt>{{ t.asksFor }}</dt>
      <dd><tw-badges [labels]="asked()" /></dd>
      <dt>{{ t.copies }}</dt>
      <dd>{{ copies() }}</dd>
    </dl>
    @if (session.can('use')) {
      <a routerLink="/connections" [queryParams]="{ server: server().name }">{{ t.ownConnection }}</a>
    }
  `,
  host: { class: 'card stack' },
})
export class PerUserCard {
  readonly server = input.required<Server>();
  protected readonly t = texts;
  protected readonly session = inject(Session);

  protected readonly asked = computed(() => {
    const { oauth = false, headers = [], env = [] } = this.server().perUser ?? {};
    return [...(oauth ? [texts.oauth] : []), ...[...headers, ...env].map(({ name }) => name)];
  });
  protected readonly copies = computed(() =>
    this.server().status.instances.reduce((sum, { isolatedCopies }) => sum + isolatedCopies, 0),
  );
}
