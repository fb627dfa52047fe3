import { RpcCode, RpcError } from '@toolway/protocol';
import { GreetingRefused, readDiscovery } from './handshake.ts';
import type { Link } from './link.ts';
import { causeOf, TransportError } from './transport.ts';

const CHECK_MS = 10_000;
const MIN_CHECK_MS = 1000;

const isOfAnotherEra = (error: unknown): boolean =>
  error instanceof GreetingRefused || (error instanceof TransportError && [400, 404, 405].includes(error.status ?? 0));

/** Asks a remote server whether it is still there, and still of its era. A link that fails is ended, to be made anew. */
export class Liveness {
  private readonly checking = new Set<Link>();
  private timer: NodeJS.Timeout | undefined;

  constructor(private readonly isBusy: () => boolean) {}

  keepAlive(links: ReadonlyMap<Link, unknown>, intervalMs: number): void {
    this.timer = setInterval(() => {
      for (const link of links.keys()) void this.check(link, Math.max(intervalMs, MIN_CHECK_MS));
    }, intervalMs);
  }

  stop(): void {
    clearInterval(this.timer);
  }

  async check(link: Link, timeoutMs = CHECK_MS): Promise<void> {
    if (this.checking.has(link)) return;
    this.checking.add(link);
    try {
      // The modern era has no ping. In the legacy one any reply is a sign of life, unless it refuses the era.
      const reply = await link.request(link.era === 'modern' ? 'server/discover' : 'ping', '{}', { timeoutMs });
      if (link.era === 'modern' && reply.value.code !== RpcCode.InternalError) readDiscovery(reply);
      if (reply.value.code === RpcCode.UnsupportedRevision) throw new GreetingRefused(reply.text);
    } catch (error) {
      // A server may be deaf while it works on a call, and that call has a limit of its own.
      const isSilent = error instanceof RpcError && error.code === RpcCode.TimedOut;
      if (link.era === 'modern' ? isOfAnotherEra(error) : error instanceof GreetingRefused) {
        link.lose(`The server no longer takes requests of the ${link.era} era. ${causeOf(error)}`);
      } else if (isSilent && !this.isBusy()) link.lose(`The server stopped answering. ${causeOf(error)}`);
    } finally {
      this.checking.delete(link);
    }
  }
}
