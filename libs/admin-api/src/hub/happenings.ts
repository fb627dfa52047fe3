import { Injectable } from '@nestjs/common';
import { CallLog, isFailure } from '@toolway/activity';
import { CatalogService, History } from '@toolway/catalog';
import { Logger } from '@toolway/environment';
import { Errands, Replicas, type Asker, type Errand } from '@toolway/replicas';
import { Journal, Supervisor } from '@toolway/supervision';
import { hubLogLineOf } from './hub-log.ts';

/** Which logs are wanted. */
export interface Interest {
  readonly serverId: string | undefined;
  readonly hubLog: boolean;
}

export type Happening =
  | { readonly event: 'calls' | 'server-log' | 'hub-log'; readonly data: object }
  | { readonly event: 'stirred'; readonly serverId: string };

type Follower = Interest & Pick<Asker<Happening>, 'emit' | 'isBehind'>;

/** What happens on each replica, as it happens. */
@Injectable()
export class Happenings {
  private readonly followers = new Set<Follower>();
  private readonly elsewhere: Errand<Interest, void, Happening>;

  constructor(
    supervisor: Supervisor,
    catalog: CatalogService,
    history: History,
    journal: Journal,
    callLog: CallLog,
    logger: Logger,
    replicas: Replicas,
    errands: Errands,
  ) {
    const replica = replicas.self.name;
    this.elsewhere = errands.define('hub.follow', (interest: Interest, { emit, isBehind, signal }: Asker<Happening>) =>
      this.here({ ...interest, emit, isBehind }, signal),
    );
    const stir = (serverId: string): void => {
      for (const { emit } of this.followers) emit({ event: 'stirred', serverId });
    };
    supervisor.events.on('status', stir);
    catalog.events.on('read', stir);
    history.events.on('recorded', stir);
    callLog.events.on('written', (calls) =>
      this.offer('calls', () => ({
        calls: calls.length,
        errors: calls.filter(({ outcome }) => isFailure(outcome)).length,
      })),
    );
    journal.events.on('line', (serverId, instance, line) =>
      this.offer(
        'server-log',
        () => ({ ...line, instance, replica, at: new Date(line.at) }),
        (one) => one.serverId === serverId,
      ),
    );
    logger.tail.events.on('line', (line) =>
      this.offer(
        'hub-log',
        () => hubLogLineOf(line),
        ({ hubLog }) => hubLog,
      ),
    );
  }

  follow(follower: Follower, signal: AbortSignal): void {
    const { serverId, hubLog, emit, isBehind } = follower;
    void this.here(follower, signal);
    const onEvent = (happening: Happening): void => {
      if (happening.event === 'stirred' || !isBehind()) emit(happening);
    };
    void this.elsewhere.follow({ serverId, hubLog }, onEvent, signal);
  }

  private here(follower: Follower, signal: AbortSignal): Promise<void> {
    this.followers.add(follower);
    return new Promise((resolve) =>
      signal.addEventListener('abort', () => {
        this.followers.delete(follower);
        resolve();
      }),
    );
  }

  /** A follower that has fallen behind goes without. */
  private offer(
    event: Exclude<Happening['event'], 'stirred'>,
    dataOf: () => object,
    wants: (interest: Interest) => boolean = () => true,
  ): void {
    let data: object | undefined;
    for (const follower of this.followers) {
      if (wants(follower) && !follower.isBehind()) follower.emit({ event, data: (data ??= dataOf()) });
    }
  }
}
