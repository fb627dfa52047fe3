import { isDeepStrictEqual } from 'node:util';
import { Injectable, type BeforeApplicationShutdown } from '@nestjs/common';
import { HubError } from '@toolway/access';
import type { Credential } from '@toolway/oauth';
import { isRemote, type Connection, type Server } from '@toolway/servers';
import { Failure, failureOf, type Handshake, type Upstream } from '@toolway/upstreams';
import { InstanceLog } from './instance-log.ts';
import type { Instance } from './instance.ts';
import { isolatedPlan, plansOf, withCredential, type Plan } from './plan.ts';
import { Runner } from './runner.ts';
import { Supervisor } from './supervisor.ts';

const MAX_AT_ONCE = 4;

const managedAddressOf = (connection: Connection): string | undefined =>
  isRemote(connection) && connection.managedProcess ? connection.url : undefined;

const ownPort = (): Failure =>
  new Failure(
    'port_in_use',
    "The server's own process has its port.",
    'Stop the server first, or save the change without a test.',
  );

export interface Trial<Found> {
  readonly found?: Found;
  readonly failure?: Failure;
  readonly output: string[];
}

/** Runs a definition once, apart from the hub's instances, to see whether it works. */
@Injectable()
export class TrialsService implements BeforeApplicationShutdown {
  private readonly open = new Set<Upstream>();

  constructor(
    private readonly runner: Runner,
    private readonly supervisor: Supervisor,
  ) {}

  /** Of its first enabled instance. Nothing is left of it when this resolves. */
  async run<Found>(
    server: Server,
    credential: Credential | undefined,
    examine: (upstream: Upstream, handshake: Handshake) => Promise<Found>,
  ): Promise<Trial<Found>> {
    if (this.open.size >= MAX_AT_ONCE) {
      const message = `${MAX_AT_ONCE} tests are running already. Wait for one of them.`;
      throw new HubError('too_many_requests', message, { 'retry-after': '5' });
    }
    const plan = plansOf({ ...server, enabled: true }).find(({ enabled }) => enabled);
    if (!plan) throw new HubError('invalid_value', 'The server has no enabled instance.');
    const log = new InstanceLog();
    const ignore = (): void => undefined;
    const onOutput = (line: string): void => void log.add('server', undefined, line);
    const output = (): string[] => log.after(0).map(({ text }) => text);
    const holder = this.holderOfPort(plan);
    const isRunning = holder?.ready !== undefined && isDeepStrictEqual(holder.plan.connection, plan.connection);
    if (isRunning) onOutput('The server is running, so the test connects to its process.');
    let upstream: Upstream | undefined;
    try {
      upstream = this.runner.open(withCredential(isRunning ? isolatedPlan(plan, false) : plan, credential), {
        memory: {},
        onHealth: ignore,
        onNotification: ignore,
        onOutput,
      });
      this.open.add(upstream);
      return { found: await examine(upstream, await upstream.ready), output: output() };
    } catch (error) {
      const { code, reason, remedy, ...rest } = failureOf(error);
      const failure =
        holder && code === 'port_in_use'
          ? ownPort()
          : new Failure(code, upstream?.mask(reason) ?? reason, remedy, rest);
      return { failure, output: output() };
    } finally {
      await upstream?.close();
      if (upstream) this.open.delete(upstream);
    }
  }

  async beforeApplicationShutdown(): Promise<void> {
    await Promise.all([...this.open].map((upstream) => upstream.close()));
  }

  /** The instance of the same server whose managed process listens where this plan's would. */
  private holderOfPort({ server, connection }: Plan): Instance | undefined {
    const address = managedAddressOf(connection);
    if (address === undefined) return undefined;
    return this.supervisor
      .poolOf(server.id)
      ?.instances.find(({ run }) => run && managedAddressOf(run.plan.connection) === address);
  }
}
