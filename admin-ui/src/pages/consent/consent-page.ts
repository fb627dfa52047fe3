import { Component, computed, inject, input, signal, viewChild } from '@angular/core';
import { MatButton } from '@angular/material/button';
import { Router } from '@angular/router';
import { decideConsent, getConsent, type Consent } from '../../api';
import { load } from '../../core/load';
import { Session } from '../../core/session';
import { Badge } from '../../kit/badge';
import { Callout } from '../../kit/callout';
import { endpointLabel } from '../../kit/endpoint-label';
import { FailureNote } from '../../kit/failure-note';
import { Fault } from '../../kit/forms/fault';
import { Submission } from '../../kit/forms/submission';
import { LoadState } from '../../kit/load-state';
import { LonePage } from '../../kit/lone-page';
import { texts } from './consent.texts';
import { destinationOf } from './destination';
import { EndpointChooser } from './endpoint-chooser';

const SERVERS_SHOWN = 12;

/** Asks whether a client may act for the user. No button has the focus, so that no stray key answers. */
@Component({
  selector: 'tw-consent-page',
  imports: [Badge, Callout, EndpointChooser, FailureNote, Fault, LoadState, LonePage, MatButton],
  templateUrl: 'consent-page.html',
  styles: `
    :host {
      --card-width: 460px;
    }
    h2 {
      overflow: hidden;
      font-size: 1.125rem;
    }
    .facts {
      align-items: baseline;
      padding-block: 16px;
      border-block: 1px solid var(--line);
    }
    .servers {
      gap: 4px;
    }
  `,
})
export default class ConsentPage {
  readonly id = input.required<string>();
  private readonly router = inject(Router);
  private readonly chooser = viewChild(EndpointChooser);
  private readonly hasTried = signal(false);
  protected readonly t = texts;
  protected readonly session = inject(Session);
  protected readonly serversShown = SERVERS_SHOWN;
  protected readonly endpointLabel = endpointLabel;
  protected readonly destinationOf = destinationOf;
  protected readonly submission = new Submission();
  protected readonly consent = load((stop) => getConsent({ path: { ref: this.id() }, signal: stop }));
  /** The page stays when the answer goes to an app. */
  protected readonly outcome = signal<'allowed' | 'declined' | undefined>(undefined);

  protected readonly isGone = computed(
    () => (this.consent.failure() ?? this.submission.failure())?.code === 'not_found',
  );
  protected readonly lacksChoice = computed(() => {
    const chooser = this.chooser();
    return this.hasTried() && chooser !== undefined && chooser.path() === undefined;
  });

  protected voucherOf({ id, source }: Consent['client']): string {
    return source === 'document' ? texts.vouchedBy(new URL(id).host) : texts.vouched[source];
  }

  protected switchUser(): Promise<void> {
    return this.session.signOut(this.router.url);
  }

  protected async decide(allow: boolean): Promise<void> {
    this.hasTried.set(allow);
    if (this.lacksChoice()) return;
    await this.submission.run(async () => {
      const body = { allow, endpoint: this.chooser()?.path() };
      const { url } = await decideConsent({ path: { ref: this.id() }, body });
      this.outcome.set(allow ? 'allowed' : 'declined');
      location.replace(url);
    });
  }
}
