import { Component, computed, inject, input } from '@angular/core';
import { MatButton } from '@angular/material/button';
import { deleteServerSignIn, getServerSignIn, type Server } from '../../../api';
import { format } from '../../../core/format';
import { load } from '../../../core/load';
import { Session } from '../../../core/session';
import { Ago } from '../../../kit/ago';
import { Badge } from '../../../kit/badge';
import { Badges } from '../../../kit/badges';
import { Callout } from '../../../kit/callout';
import { Confirmation } from '../../../kit/confirmation';
import { LoadState } from '../../../kit/load-state';
import { Notices } from '../../../kit/notices';
import { remoteOf } from '../connection';
import { ServerCommands } from '../server-commands';
import { texts } from './credentials.texts';

/** The hub's own sign-in at a remote server. */
@Component({
  selector: 'tw-sign-in-card',
  imports: [Ago, Badge, Badges, Callout, LoadState, MatButton],
  template: `
    @let state = signIn.value();
    <div class="row">
      <h2>{{ t.signIn }}</h2>
      @if (state) {
        <tw-badge class="dot" [tone]="state.isSignedIn ? 'good' : 'neutral'">
          {{ state.isSignedIn ? t.signedIn : t.notSignedIn }}
        </tw-badge>
      }
    </div>
    <tw-load-state [of]="signIn" />
    @if (needsNobody()) {
      <p class="muted small">{{ t.clientCredentials }}</p>
    } @else if (state) {
      @if (state.isSignedIn) {
        @if (state.wantedScopes.length) {
          <tw-callout tone="warn">{{ t.wants(format.list(state.wantedScopes)) }}</tw-callout>
        }
        <dl class="facts small">
          <dt>{{ t.issuer }}</dt>
          <dd class="mono">{{ state.issuer }}</dd>
          <dt>{{ t.since }}</dt>
          <dd><tw-ago [at]="state.signedInAt" /></dd>
          <dt>{{ t.scopes }}</dt>
          <dd><tw-badges [labels]="state.scopes" /></dd>
        </dl>
      } @else {
        <p class="muted small">{{ t.notSignedInHint }}</p>
      }
      @if (session.can('manage')) {
        <div class="row">
          <button matButton="outlined" type="button" (click)="commands.signIn(server())">
            {{ state.isSignedIn ? t.again : t.begin }}
          </button>
          @if (state.isSignedIn) {
            <button matButton type="button" (click)="signOut()">{{ t.signOut }}</button>
          }
        </div>
      }
    }
  `,
  host: { class: 'card stack', role: 'group', '[attr.aria-label]': 't.signIn' },
})
export class SignInCard {
  readonly server = input.required<Server>();
  private readonly notices = inject(Notices);
  private readonly confirmation = inject(Confirmation);
  private readonly id = computed(() => this.server().id);
  protected readonly t = texts;
  protected readonly format = format;
  protected readonly session = inject(Session);
  protected readonly commands = inject(ServerCommands);

  protected readonly needsNobody = computed(() => {
    const { connection } = this.server();
    return remoteOf(connection)?.oauth?.grant === 'client_credentials';
  });
  protected readonly signIn = load(
    (signal) => (this.needsNobody() ? undefined : getServerSignIn({ path: { ref: this.id() }, signal })),
    'change',
    'server',
    'tick',
  );

  protected signOut(): Promise<boolean> {
    const { id: ref, name } = this.server();
    const question = { heading: texts.signOutOf(name), consequences: [texts.signOutEffect], action: texts.signOut };
    return this.notices.attempt(
      async () => (await this.confirmation.ask(question)) && deleteServerSignIn({ path: { ref } }),
    );
  }
}
