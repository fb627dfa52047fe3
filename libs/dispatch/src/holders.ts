import { Injectable } from '@nestjs/common';
import { Errands, Replicas, type Errand, type Replica } from '@toolway/replicas';
import type { Server } from '@toolway/servers';
import type { Context } from './context.ts';
import { clientOf } from './placement.ts';
import { linkKeyOf, Links } from './resources/links.ts';

/**
 * Thrown before a call has counted or run, or for a read that has failed here. The transport passes the whole request
 * on to that replica.
 */
export class HeldElsewhere extends Error {
  /** That replica records the call. This is for when it gives no answer. */
  recordFailure?: () => void;

  constructor(readonly replica: Replica) {
    super(`The replica "${replica.name}" holds what the call needs.`);
  }
}

/** Finds the replica for the few calls that need what is in the memory of one. */
@Injectable()
export class Holders {
  private readonly hasLink: Errand<string, boolean>;

  constructor(
    private readonly replicas: Replicas,
    links: Links,
    errands: Errands,
  ) {
    this.hasLink = errands.define('links.has', (key: string) => links.has(key));
  }

  /** `earlierId` is that of the replica on which an earlier round of the call ran. */
  check(context: Context, server: Server, earlierId: string | undefined): void {
    const id = earlierId ?? (server.isolation === 'session' ? this.holderOfCopy(context) : undefined);
    const holder = this.replicas.find(id);
    if (holder) throw new HeldElsewhere(holder);
  }

  /** A resource that is not listed may exist only in the process that linked to it. */
  async checkLink(context: Context, uri: string): Promise<void> {
    const found = (await this.hasLink.gather(linkKeyOf(context, uri))).find(({ result }) => result);
    if (found) throw new HeldElsewhere(found.replica);
  }

  /** Every replica comes to the same answer, so a client has one copy of an isolated server. */
  private holderOfCopy(context: Context): string {
    const { session } = context;
    const home = clientOf(context) === session?.label ? session.home : undefined;
    const isThere = home === this.replicas.self.id || this.replicas.find(home)?.isLeaving === false;
    return home !== undefined && isThere ? home : this.replicas.leader.id;
  }
}
