import { setTimeout as sleep } from 'node:timers/promises';
import { stripVTControlCharacters } from 'node:util';
import type { OutboundHttp } from '@toolway/environment';
import { EXIT_CODE_MS, onEnded, readLog } from './child-watch.ts';
import { closedByHub, Failure } from './failure.ts';
import { exitFailure, launchFailure, slowStart } from './launch-failure.ts';
import { OutputTail } from './output-tail.ts';
import type { Command, Launched, ProcessLauncher } from './process-launcher.ts';
import type { Mask } from './secrets.ts';
import type { OpenOptions } from './upstream.ts';
import { within } from './within.ts';

const POLL_MS = 100;
const KNOCK_MS = 2000;
/** What a proxy answers while there is nothing behind it. */
const GATEWAY_STATUSES = [502, 503, 504];

export interface ManagedPlan {
  readonly command: Command;
  readonly url: URL;
  readonly readyPatterns: readonly string[];
}

/** The process of a server that the hub starts and then reaches over HTTP. */
export class ManagedProcess {
  /** Resolves when the process has ended by itself, or could not start. */
  readonly ended: Promise<Failure>;
  readonly tail: OutputTail;
  private launched: Launched | undefined;
  private failure: Failure | undefined;
  private hasSaidReady: boolean;
  private resolveEnded!: (failure: Failure) => void;

  constructor(
    private readonly plan: ManagedPlan,
    private readonly launcher: ProcessLauncher,
    private readonly http: OutboundHttp,
    private readonly options: Pick<OpenOptions, 'startTimeoutMs' | 'onOutput'>,
    private readonly mask: Mask,
  ) {
    this.ended = new Promise((resolve) => (this.resolveEnded = resolve));
    this.tail = new OutputTail(mask);
    this.hasSaidReady = plan.readyPatterns.length === 0;
  }

  get pid(): number | undefined {
    return this.launched?.child.pid;
  }

  /** Resolves once it has printed a ready pattern, if it has any, and its address answers. */
  async start(): Promise<void> {
    const { host } = this.plan.url;
    const { startTimeoutMs } = this.options;
    // The hub would take that program for this server, and send it the server's calls and credentials.
    if (await this.answers()) {
      const remedy = 'Stop that program, or give this server or instance a port of its own.';
      throw new Failure('port_in_use', `Another program already answers at ${host}.`, remedy);
    }
    if (!this.failure) this.launch();
    const deadline = performance.now() + startTimeoutMs;
    while (!(this.hasSaidReady && (await this.answers()))) {
      if (this.failure) throw this.failure;
      if (performance.now() > deadline) {
        throw this.hasSaidReady
          ? slowStart(`answer at ${host}`, startTimeoutMs, 'that it listens at "url"')
          : slowStart('print that it is ready', startTimeoutMs, '"readyPatterns"');
      }
      await sleep(POLL_MS);
    }
  }

  /** Why its connection failed: its own end, if that follows. */
  async causeOf(failure: Failure): Promise<Failure> {
    const isCut = failure.code === 'connection_lost' || failure.code === 'unreachable';
    return (isCut ? await within(EXIT_CODE_MS, this.ended) : undefined) ?? failure;
  }

  async stop(): Promise<void> {
    this.failure ??= closedByHub();
    await this.launched?.stop();
  }

  private launch(): void {
    const { command } = this.plan;
    try {
      this.launched = this.launcher.launch(command);
    } catch (error) {
      throw launchFailure(error, command);
    }
    const { child } = this.launched;
    child.on('error', (error) => this.end(launchFailure(error, command)));
    if (child.pid === undefined) return;
    // It has no use for its pipes, and may close them.
    for (const pipe of [child.stdin, child.stdout, child.stderr]) pipe.on('error', () => undefined);
    const logs = [child.stdout, child.stderr].map((pipe) => readLog(child, pipe, (line) => this.hear(line)));
    onEnded(child, () => {
      for (const log of logs) log.flush();
      this.end(exitFailure(child));
    });
  }

  private hear(line: string): void {
    this.hasSaidReady ||= this.plan.readyPatterns.some((pattern) => stripVTControlCharacters(line).includes(pattern));
    const shown = this.mask(line);
    this.tail.keep(shown);
    if (shown) this.options.onOutput(shown);
  }

  private end(failure: Failure): void {
    this.resolveEnded((this.failure ??= failure));
  }

  /** An open port is not enough, since a container's is open before its server is. */
  private async answers(): Promise<boolean> {
    try {
      const request = { method: 'OPTIONS', headers: {}, signal: AbortSignal.timeout(KNOCK_MS) } as const;
      const { statusCode, body } = await this.http.request(this.plan.url, request);
      body.on('error', () => undefined).destroy();
      return !GATEWAY_STATUSES.includes(statusCode);
    } catch (error) {
      // Connecting will name the fault of a certificate.
      return /CERT|^UNABLE_TO_|^ERR_(SSL|TLS)_/.test(String((error as NodeJS.ErrnoException).code));
    }
  }
}
