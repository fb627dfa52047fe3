import type { Server } from '@toolway/servers';
import type { EntityManager } from 'typeorm';
import { STAND_IN } from '../connect-tool.ts';
import type { Kind } from '../kinds.ts';
import type { Item, Offer } from '../offer.ts';
import { introductionOf, printOf, splitCapabilities, wordingsIn, type ReviewedKind } from './wording.ts';

const DECISIVE = `
  SELECT server_id AS "serverId", print, state <> 'rejected' AS "isCleared" FROM versions JOIN servers ON id = server_id
  WHERE state = 'rejected' OR (review = 'hold' AND state IN ('accepted', 'approved'))`;

const muted = new WeakMap<Offer, Offer>();

/** Which definitions may reach clients, at one revision. It goes by content, so a new wording is held from its arrival. */
export class Verdicts {
  /** By server id, then by print: whether it is cleared or rejected. */
  constructor(private readonly byServer: ReadonlyMap<string, ReadonlyMap<string, boolean>> = new Map()) {}

  static async read(manager: EntityManager): Promise<Verdicts> {
    const byServer = new Map<string, Map<string, boolean>>();
    for (const { serverId, print, isCleared } of await manager.query<
      { serverId: string; print: string; isCleared: boolean }[]
    >(DECISIVE)) {
      byServer.set(serverId, (byServer.get(serverId) ?? new Map<string, boolean>()).set(print, isCleared));
    }
    return new Verdicts(byServer);
  }

  holds(server: Server, kind: Kind | ReviewedKind, item: Item): boolean {
    if (kind === 'resources' || kind === 'resourceTemplates') return false;
    return this.holdsPrint(server, printOf(kind, item));
  }

  holdsPrint({ id, review }: Server, print: string): boolean {
    const isCleared = this.byServer.get(id)?.get(print);
    return !(isCleared ?? review !== 'hold');
  }

  /** The same offer, without its introduction while that is held. */
  vetted(server: Server, offer: Offer): Offer {
    if (!this.mayHold(server, offer) || !this.holds(server, 'introduction', introductionOf(offer))) return offer;
    const without = muted.get(offer) ?? {
      ...offer,
      serverInfo: {},
      instructions: undefined,
      capabilities: splitCapabilities(offer.capabilities).fixed,
    };
    muted.set(offer, without);
    return without;
  }

  countHeld(server: Server, offer: Offer): number {
    return this.mayHold(server, offer)
      ? wordingsIn(offer).filter(({ kind, item }) => this.holds(server, kind, item)).length
      : 0;
  }

  private mayHold({ id, review }: Server, offer: Offer): boolean {
    return (review === 'hold' || this.byServer.has(id)) && offer !== STAND_IN;
  }
}
