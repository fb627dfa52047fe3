import { RpcCode, RpcError, type RequestOptions } from '@toolway/protocol';
import { Failure } from './failure.ts';
import { GreetingRefused, readDiscovery } from './handshake.ts';
import type { Link } from './link.ts';
import { causeOf, TransportError } from './transport.ts';
import type { Health, ProbeTimes } from './upstream.ts';
import { MAX_TIMER_MS, within } from './within.ts';

/** A probe is never cancelled, since a busy server would find one cancellation for each. */
const NO_LIMIT = { timeoutMs: MAX_TIMER_MS };
const MISSES_UNTIL_HUNG = 3;

export const isProbe = ({ timeoutMs }: RequestOptions): boolean => timeoutMs === NO_LIMIT.timeoutMs;

const isOfAnotherEra = (error: unknown): boolean =>
  error instanceof GreetingRefused || (error instanceof TransportError && [400, 404, 405].includes(error.status ?? 0));

/** The modern era has no ping. */
const pingOf = (link: Link): string => (link.era === 'modern' ? 'server/discover' : 'ping');

const hung = (timeoutMs: number): Failure =>
  new Failure(
    'hung',
    `The server stopped answering: it had no call to work on, and left ${MISSES_UNTIL_HUNG} probes of ${timeoutMs} ms unanswered.`,
    'Look in its log for what it was doing. If it is only slow, raise the setting servers.probeTimeoutMs.',
  );

/** Asks a server whether it is still there, and still of its era. Its links are ended if not, to be made anew. */
export class Liveness {
  private links: readonly Link[] = [];
  private probes: [Link, id: number][] = [];
  private isExamining = false;
  private timer: NodeJS.Timeout | undefined;

  constructor(
    private readonly times: () => ProbeTimes,
    /** Returns a function that tells whether any of the server's present work is still going on. */
    private readonly workNow: () => () => boolean,
    private readonly report: (health: Health) => void,
  ) {}

  watch(link: Link): void {
    this.links = [...this.links, link];
    if (!this.timer) this.schedule();
  }

  stop(): void {
    this.links = [];
    clearTimeout(this.timer);
  }

  async examine(): Promise<void> {
    if (this.isExamining || this.links.length === 0) return;
    this.isExamining = true;
    clearTimeout(this.timer);
    const { timeoutMs } = this.times();
    const answers = await this.answers(timeoutMs);
    for (const [link, id] of this.probes.splice(0)) link.forget(id);
    this.isExamining = false;
    if (this.links.length === 0) return;
    if (answers) {
      this.report('well');
      this.schedule();
    } else this.links[0]?.lose(hung(timeoutMs));
  }

  private schedule(): void {
    this.timer = setTimeout(() => void this.examine(), this.times().intervalMs).unref();
  }

  private async answers(timeoutMs: number): Promise<boolean> {
    const heard = (): number => this.links.reduce((sum, { peer }) => sum + peer.heard, 0);
    const before = heard();
    let sign: Promise<unknown> = Promise.all(this.links.map((link) => this.probe(link, pingOf(link))));
    let isAtWork: (() => boolean) | undefined;
    for (let misses = 0; this.links.length > 0;) {
      if ((await within(timeoutMs, sign)) || heard() !== before) return true;
      // A server may be deaf while it works, and that work has a limit of its own. Later calls are no excuse, or a hung
      // server would always have one.
      isAtWork ??= this.workNow();
      if (!isAtWork()) {
        if (++misses === MISSES_UNTIL_HUNG) return false;
        // Some small servers ignore a ping.
        sign = Promise.race([sign, ...this.links.map((link) => this.probe(link, 'tools/list'))]);
      }
      this.report(misses > 1 ? 'unhealthy' : 'silent');
    }
    return false;
  }

  /** Resolves at a sign of life, which a refusal is too, and otherwise never. */
  private async probe(link: Link, method: string): Promise<true> {
    this.probes.push([link, link.peer.nextId]);
    try {
      const reply = await link.request(method, '{}', NO_LIMIT);
      // A process that the hub has started keeps its era, so its refusal has another reason.
      if (link.pid !== undefined) return true;
      if (method === 'server/discover' && reply.value.code !== RpcCode.InternalError) readDiscovery(reply);
      if (reply.value.code === RpcCode.UnsupportedRevision) throw new GreetingRefused(reply.text);
      return true;
    } catch (error) {
      if (method === 'server/discover' ? isOfAnotherEra(error) : error instanceof GreetingRefused) {
        const reason = `The server no longer takes requests of the ${link.era} era. ${causeOf(error)}`;
        link.lose(new Failure('protocol', reason, 'Its era is found anew, unless "protocol" pins one.'));
      }
      const isRefusal = error instanceof TransportError && (error.status ?? 500) < 500;
      const isGarbled = error instanceof RpcError && error.code === RpcCode.InternalError;
      return isRefusal || isGarbled || new Promise(() => undefined);
    }
  }
}
