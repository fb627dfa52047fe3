import { Injectable } from '@nestjs/common';
import { AddressGuard, Bearers, Credentials, declaredValues } from '@toolway/oauth';
import { SettingsService } from '@toolway/settings';
import { Connector, type OpenOptions, type Upstream } from '@toolway/upstreams';
import { HubIdentity } from './hub-identity.ts';
import type { Plan } from './plan.ts';
import { StartPacer } from './start-pacer.ts';

export type RunHooks = Pick<OpenOptions, 'memory' | 'neighbours' | 'onHealth' | 'onNotification' | 'onOutput'>;

/** What the runs of all instances have in common: the hub's settings, the pace of starts, and the wait at shutdown. */
@Injectable()
export class Runner {
  readonly pacer = new StartPacer(() => this.settings.current['servers.startConcurrency']);
  private readonly closings = new Set<Promise<void>>();
  private isShuttingDown = false;

  constructor(
    private readonly settings: SettingsService,
    private readonly connector: Connector,
    private readonly identity: HubIdentity,
    private readonly credentials: Credentials,
    private readonly bearers: Bearers,
    private readonly guard: AddressGuard,
  ) {}

  /** At shutdown the calls have had their time already. */
  get drainTimeoutMs(): number {
    return this.isShuttingDown ? 0 : this.settings.current['servers.drainTimeoutMs'];
  }

  open({ connection, server, credential }: Plan, hooks: RunHooks): Upstream {
    const { id: serverId, perUser } = server;
    const holder = { serverId, userId: credential?.userId ?? null, grantId: credential?.grantId ?? undefined };
    const settings = () => this.settings.current;
    return this.connector.open(connection, {
      ...hooks,
      strangers: {
        addressesOf: (url) => this.guard.addressesOf(url),
      },
      values: perUser && credential && declaredValues(perUser, this.credentials.valuesOf(credential)),
      bearerFor: perUser?.oauth === false ? undefined : (resolved) => this.bearers.of(resolved, holder),
      hub: { id: this.identity.id, credentialHeader: () => settings()['routing.bearerAuthHeaderName'] },
      startTimeoutMs: server.options.startTimeout,
      maxMessageBytes: settings()['limits.upstreamMessageBytes'],
      install: { npmRegistry: settings()['install.npmRegistry'], pythonIndexUrl: settings()['install.pythonIndexUrl'] },
      probeTimes: () => ({
        intervalMs: settings()['servers.probeIntervalMs'],
        timeoutMs: settings()['servers.probeTimeoutMs'],
      }),
    });
  }

  track(closing: Promise<void>): void {
    this.closings.add(closing);
    void closing.then(() => this.closings.delete(closing));
  }

  /** Resolves when every run that has been told to end has ended. */
  async shutDown(): Promise<void> {
    this.isShuttingDown = true;
    await Promise.all(this.closings);
  }
}
