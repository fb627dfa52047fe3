import type { Notification } from '@toolway/protocol';
import type { EraMemory, Failure, Health, Upstream } from '@toolway/upstreams';
import { backOffMs } from './back-off.ts';
import { Failures } from './failures.ts';
import { InstanceLog } from './instance-log.ts';
import type { Plan } from './plan.ts';
import { Run } from './run.ts';
import type { Runner } from './runner.ts';
import { checkTransition, isFailing, type Resting, type State } from './states.ts';

/** How often an instance that is past its idle time but still needed is looked at again. */
const DOZE_AGAIN_MS = 500;

export interface InstanceOwner {
  /** Whether something other than a call keeps it awake. */
  isHeld(instance: Instance): boolean;
  /** The other runs that are connected to the same process as its own. */
  neighboursOf(instance: Instance): Run[];
  /** Its state is new, or its phase is. */
  onChange(instance: Instance, from: State): void;
  onNotification(instance: Instance, notification: Notification): void;
  onOutput(instance: Instance, line: string): void;
}

/** One copy of a server. Whatever happens to it changes what is wanted of it, and `advance` moves it toward that. */
export class Instance {
  state: State = 'stopped';
  /** The run that is starting, serving or being ended. */
  run: Run | undefined;
  failures = new Failures();
  /** A probe is overdue. */
  isSilent = false;
  isRetired = false;
  restarts = 0;
  readyAt: number | undefined;
  retryAt: number | undefined;
  /** These two are on the clock of `performance.now()`. */
  usedAt = -Infinity;
  definedAt = performance.now();
  private memory: EraMemory = {};
  private hasBeenReady = false;
  private isStopped = false;
  private isAwake = false;
  private isOutdated = false;
  private readonly draining = new Set<Run>();
  private vacated = Promise.resolve();
  private retryTimer: NodeJS.Timeout | undefined;
  private idleTimer: NodeJS.Timeout | undefined;

  constructor(
    public plan: Plan,
    private readonly runner: Runner,
    private readonly owner: InstanceOwner,
    /** The one client that it serves, if it is an isolated copy. */
    readonly client?: string,
    readonly log = new InstanceLog(),
  ) {}

  /** The connection to call now, if there is one. */
  get ready(): Upstream | undefined {
    return this.state === 'ready' ? this.run?.upstream : undefined;
  }

  /** A call would wake it. */
  get isAsleep(): boolean {
    return this.reasonToRest() === 'idle';
  }

  /** Whether a call does well to wait: it is about to be ready, to be replaced, or to come back from a crash. */
  get isComing(): boolean {
    if (this.state === 'backing-off') return this.failures.count === 1 && this.failures.wasCrash;
    return this.state === 'stopping' ? !this.reasonToRest() : this.state === 'starting' || this.state === 'unhealthy';
  }

  /** It is on its first attempt since it was defined, or is what that attempt made. */
  get isFirstRun(): boolean {
    return !this.failures.last && (this.state === 'ready' || this.isComing);
  }

  /** One client's own copy, which starts with what this one has found out. */
  copyFor(client: string, plan: Plan): Instance {
    const copy = new Instance(plan, this.runner, this.owner, client, this.log);
    copy.memory = { ...this.memory };
    copy.hasBeenReady = this.hasBeenReady;
    return copy;
  }

  /** Only a plan that its run cannot serve restarts it. */
  define(plan: Plan): void {
    if (plan.launch !== this.plan.launch) {
      this.memory = {};
      this.hasBeenReady = false;
      this.renew();
    }
    if (plan.enabled !== this.plan.enabled) {
      this.isStopped = false;
      this.renew();
    }
    this.plan = plan;
    this.advance();
    this.watchIdleness();
  }

  /** Starts it now, if it is stopped, asleep or waiting to try again. */
  start(): void {
    this.isStopped = false;
    if (isFailing(this.state)) this.renew();
    this.use();
  }

  restart(force = false): void {
    if (this.run) this.restarts++;
    this.renew();
    this.start();
    if (force) this.cutCalls();
  }

  /** It stays so until it is started. */
  stop(force = false): void {
    this.isStopped = true;
    this.advance();
    if (force) this.cutCalls();
  }

  retire(): void {
    this.isRetired = true;
    this.advance();
  }

  /** For a call that is about to wait for it. */
  use(): void {
    this.usedAt = performance.now();
    this.wake();
    this.run?.hurry();
  }

  wake(): void {
    this.isAwake = true;
    this.advance();
  }

  private cutCalls(): void {
    for (const run of this.draining) void run.end(true);
  }

  private renew(): void {
    this.isOutdated = true;
    this.failures = new Failures();
    this.definedAt = performance.now();
  }

  private reasonToRest(): Resting | undefined {
    if (this.isRetired) return 'stopped';
    if (!this.plan.enabled) return 'disabled';
    if (this.isStopped) return 'stopped';
    // It has no credential. Only its users' copies run.
    if (this.plan.server.perUser && this.client === undefined) return 'idle';
    return this.isAwake || this.plan.idleMs === undefined ? undefined : 'idle';
  }

  private advance(): void {
    const rest = this.reasonToRest();
    if (rest) this.isAwake = false;
    const mustChange = rest !== undefined || this.isOutdated;
    if (this.run) {
      if (mustChange && this.state !== 'stopping') this.end(this.run);
    } else if (rest) {
      if (rest !== this.state) this.enter(rest);
    } else if (mustChange || !isFailing(this.state)) this.begin();
  }

  private begin(): void {
    const isCurrent = (): boolean => this.run === run && this.state !== 'stopping';
    const neighbours = (): Run[] => this.owner.neighboursOf(this);
    const hooks = {
      memory: this.memory,
      neighbours: () => neighbours().flatMap(({ upstream }) => upstream ?? []),
      onHealth: (health: Health) => isCurrent() && this.takeHealth(health),
      onNotification: (notification: Notification) => this.owner.onNotification(this, notification),
      onOutput: (line: string) => this.owner.onOutput(this, line),
    };
    const owner = {
      hooks,
      neighbours,
      onPhase: () => this.owner.onChange(this, this.state),
      onReady: () => this.becomeReady(),
      onFailure: (failure: Failure) => this.fail(run, failure),
    };
    const run: Run = (this.run = new Run(this.plan, this.runner, owner, this.vacated, !this.hasBeenReady));
    this.isOutdated = this.isSilent = false;
    this.isAwake = true;
    this.enter('starting');
  }

  private becomeReady(): void {
    this.hasBeenReady = true;
    this.readyAt = Date.now();
    if (this.client !== undefined) this.usedAt = performance.now();
    this.failures.noteReady();
    this.enter('ready');
  }

  private takeHealth(health: Health): void {
    this.isSilent = health !== 'well';
    if (this.state === 'ready' && health === 'unhealthy') this.enter('unhealthy');
    else if (this.state === 'unhealthy' && health === 'well') this.enter('ready');
  }

  private end(run: Run): void {
    this.draining.add(run);
    const ended = run.end().then(() => void this.draining.delete(run));
    this.failures.noteEnd();
    // A connection holds no port or lock, so its successor need not wait for its calls. A copy counts until then.
    void (run.hasProcess || this.client !== undefined ? ended : Promise.resolve()).then(() => {
      this.run = undefined;
      this.advance();
    });
    this.enter('stopping');
  }

  private fail(run: Run, failure: Failure): void {
    this.run = undefined;
    if (run.hasProcess) this.vacated = run.end();
    this.failures.note(failure);
    // Variables are read at the hub's start, so another try would end the same way.
    if (failure.code === 'missing_value') this.enter('needs-value');
    else if (failure.code === 'needs_sign_in') this.enter('needs-sign-in');
    else this.enter(this.failures.isLoop ? 'failed' : 'backing-off', backOffMs(this.failures.count));
  }

  private retry(): void {
    const { isComing } = this;
    this.restarts++;
    this.begin();
    if (isComing) this.run?.hurry();
  }

  private enter(state: State, retryMs?: number): void {
    const from = this.state;
    checkTransition(from, state);
    this.state = state;
    if (state !== 'ready' && state !== 'unhealthy') this.readyAt = undefined;
    clearTimeout(this.retryTimer);
    this.retryAt = retryMs === undefined ? undefined : Date.now() + Math.round(retryMs);
    if (retryMs !== undefined) this.retryTimer = setTimeout(() => this.retry(), retryMs);
    this.watchIdleness();
    this.owner.onChange(this, from);
  }

  private watchIdleness(): void {
    clearTimeout(this.idleTimer);
    const { idleMs } = this.plan;
    if (idleMs === undefined || !this.isAwake) return;
    const leftMs = (): number => this.usedAt + idleMs - performance.now();
    const doze = (): void => {
      const isNeeded = this.isComing || this.run?.isBusy || this.owner.isHeld(this);
      this.isAwake = isNeeded || leftMs() > 0;
      if (this.isAwake) this.watchIdleness();
      else this.advance();
    };
    this.idleTimer = setTimeout(doze, Math.max(leftMs(), Math.min(idleMs, DOZE_AGAIN_MS)));
  }
}
