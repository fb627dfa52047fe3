import { hash, randomUUID } from 'node:crypto';
import { Injectable } from '@nestjs/common';
import { Secrets } from '@toolway/database';
import type { JsonText, RpcError } from '@toolway/protocol';
import { Replicas } from '@toolway/replicas';
import { SettingsService } from '@toolway/settings';
import { LRUCache } from 'lru-cache';
import { stringify } from 'safe-stable-stringify';
import { invalidParams } from '../errors.ts';
import type { Exchange } from './exchange.ts';

const MAX_REMEMBERED = 200_000;

/** What a retry continues: a modern server's own state, or a call that is parked here under the state's id. */
export interface RequestState {
  readonly id: string;
  /** Only this replica knows whether the state has been used. */
  readonly replicaId: string;
  readonly instanceId: string;
  readonly inner?: JsonText | undefined;
}

interface Sealed extends RequestState {
  readonly digest: string;
  readonly expiresAt: number;
}

/** The same for a request and its retries, and for no other principal, server, item or arguments. */
const digestOf = ({ context, route, method, given }: Exchange): string =>
  hash('sha256', stringify([context.principal.id, route.server.id, method, route.key, given.value.arguments ?? {}]));

export const refusedState = (why: string): RpcError =>
  invalidParams(`The requestState is refused: ${why}. Send the request again without it.`);

/** The `requestState` that modern clients are given. */
@Injectable()
export class RequestStates {
  private readonly spent = new LRUCache<string, true>({ maxSize: MAX_REMEMBERED, sizeCalculation: () => 1 });

  constructor(
    private readonly hubSecrets: Secrets,
    private readonly settings: SettingsService,
    private readonly replicas: Replicas,
  ) {}

  /** A key of its own, so that no stored secret can be passed off as a state. */
  private get secrets(): Secrets {
    return new Secrets(this.hubSecrets.deriveKey('request states'));
  }

  seal(exchange: Exchange, inner?: JsonText): { id: string; text: string } {
    const expiresAt = Date.now() + this.settings.current['calls.questionTimeoutMs'];
    const sealed: Sealed = {
      id: randomUUID(),
      replicaId: this.replicas.self.id,
      instanceId: exchange.instanceId,
      inner,
      digest: digestOf(exchange),
      expiresAt,
    };
    return { id: sealed.id, text: this.secrets.seal(JSON.stringify(sealed)) };
  }

  /** The state that a retry carries, which is good for this once. */
  spend(exchange: Exchange): RequestState | undefined {
    const { requestState } = exchange.given.value;
    if (requestState == null) return undefined;
    const sealed = this.open(requestState);
    if (sealed.digest !== digestOf(exchange)) throw refusedState('it belongs to another request');
    if (sealed.expiresAt <= Date.now()) throw refusedState('it has expired (setting calls.questionTimeoutMs)');
    if (this.spent.has(sealed.id)) throw refusedState('it has been used');
    this.spent.set(sealed.id, true);
    return sealed;
  }

  /** It is not checked against any request. */
  open(state: unknown): Sealed {
    try {
      return JSON.parse(this.secrets.open(state as string)) as Sealed;
    } catch {
      throw refusedState('this hub did not issue it');
    }
  }
}
