import { booleanAttribute, Component, computed, inject, input } from '@angular/core';
import { MatButton } from '@angular/material/button';
import { deleteConnection, getConnection, startConnectionSignIn, type Connection } from '../../api';
import { format } from '../../core/format';
import { load } from '../../core/load';
import { Badge, type Tone } from '../../kit/badge';
import { Badges } from '../../kit/badges';
import { Callout } from '../../kit/callout';
import { Confirmation } from '../../kit/confirmation';
import { Dialogs } from '../../kit/dialogs';
import { FailureNote } from '../../kit/failure-note';
import { Submission } from '../../kit/forms/submission';
import { LoadState } from '../../kit/load-state';
import { Notices } from '../../kit/notices';
import { texts } from './connections.texts';
import { ValuesDialog } from './values-dialog';

const POLL_MS = 600;

const TONES: Record<Connection['state'], Tone> = {
  'not-connected': 'neutral',
  incomplete: 'warn',
  connecting: 'accent',
  connected: 'good',
  refused: 'bad',
  failing: 'bad',
};

/** A member gets no events, so the page asks. */
async function whenSettled(ref: string, signal: AbortSignal): Promise<Connection> {
  for (;;) {
    await new Promise((resolve) => setTimeout(resolve, POLL_MS));
    const connection = await getConnection({ path: { ref }, signal });
    if (connection.state !== 'connecting') return connection;
  }
}

@Component({
  selector: 'tw-connection-card',
  imports: [Badge, Badges, Callout, FailureNote, LoadState, MatButton],
  templateUrl: 'connection-card.html',
  host: {
    class: 'card stack',
    role: 'group',
    '[attr.aria-label]': 'connection().server',
    '[class.asked]': 'isAskedFor()',
  },
  styles: `
    :host(.asked) {
      border-color: var(--accent);
      box-shadow: 0 0 0 3px var(--accent-soft);
    }
    header p {
      margin-top: 4px;
    }
    dt {
      overflow-wrap: anywhere;
    }
  `,
})
export class ConnectionCard {
  readonly connection = input.required<Connection>();
  /** A link has led the user to this one. */
  readonly isAskedFor = input(false, { transform: booleanAttribute });
  private readonly dialogs = inject(Dialogs);
  private readonly notices = inject(Notices);
  private readonly confirmation = inject(Confirmation);
  protected readonly t = texts;
  protected readonly tones = TONES;
  protected readonly leaving = new Submission();

  protected readonly settled = load((signal) => {
    const { server, state } = this.connection();
    return state === 'connecting' ? whenSettled(server, signal) : undefined;
  });
  protected readonly shown = computed(
    () => (this.settled.isLoading() ? undefined : this.settled.value()) ?? this.connection(),
  );
  protected readonly hasValues = computed(() => this.shown().fields.some(({ isSet }) => isSet));
  protected readonly lacksValues = computed(() =>
    this.shown().fields.some(({ required, isSet }) => required && !isSet),
  );
  protected readonly wanted = computed(() => {
    const { signIn } = this.shown();
    return signIn?.isSignedIn ? format.list(signIn.wantedScopes) : '';
  });

  protected signInAtServer(): Promise<void> {
    const path = { ref: this.connection().server };
    return this.leaving.run(async () => location.assign((await startConnectionSignIn({ path })).url));
  }

  protected enterValues(): Promise<undefined> {
    return this.dialogs.open(ValuesDialog, this.shown());
  }

  protected disconnect(): Promise<boolean> {
    const ref = this.connection().server;
    const action = texts.disconnect;
    const question = { heading: texts.ask(action, ref), consequences: [texts.disconnectEffect], action };
    return this.notices.attempt(
      async () => (await this.confirmation.ask(question)) && deleteConnection({ path: { ref } }),
      texts.disconnected(ref),
    );
  }
}
