import type { RemoteConnection } from '@toolway/servers';
import { AutoTransport } from './auto.transport.ts';
import { Failure } from './failure.ts';
import { discover, GreetingRefused, initialize, RevisionMismatch } from './handshake.ts';
import type { Link } from './link.ts';
import type { LinkOpener } from './linked-upstream.ts';
import { ModernHttpTransport } from './modern-http.transport.ts';
import type { Remote } from './remote.ts';
import { SseTransport } from './sse.transport.ts';
import { StreamableHttpTransport } from './streamable-http.transport.ts';
import { TransportError, type TransportHost } from './transport.ts';
import type { EraMemory } from './upstream.ts';
import { within } from './within.ts';

const LEGACY_TRANSPORTS = { 'streamable-http': StreamableHttpTransport, sse: SseTransport, auto: AutoTransport };
/** How long the probe is waited for before `initialize` is sent beside it. */
const PROBE_MS = 500;
/** How long one era is waited for once the other is there. It still counts if it answers later. */
const SECOND_ERA_MS = 1000;

/** Whether the server turned the probe down for what it is, rather than for load, credentials or bad luck. */
const isVerdict = ({ cause }: Error): boolean =>
  cause instanceof GreetingRefused || (cause instanceof TransportError && [400, 404, 405].includes(cause.status ?? 0));

/** Whether the probe's failure says more than that of `initialize`, which a modern server may refuse before it asks who calls. */
const isTelling = (probed: Error): boolean =>
  probed.cause instanceof RevisionMismatch || (probed instanceof Failure && probed.code === 'needs_sign_in');

/** Reaches a remote server in every era that it has. */
export async function reachRemote(
  links: LinkOpener,
  createRemote: (host: TransportHost) => Remote,
  { type, protocol }: { type: keyof typeof LEGACY_TRANSPORTS; protocol: RemoteConnection['protocol'] },
  memory: EraMemory,
): Promise<void> {
  const legacy = (as = type): Link =>
    links.open((host) => new LEGACY_TRANSPORTS[as](host, createRemote(host)), initialize);
  const modern = (): Link => links.open((host) => new ModernHttpTransport(host, createRemote(host)), discover);
  const attempt = (link: Link): Promise<Error | 'reached'> =>
    links.adopt(link).then(
      () => 'reached',
      (error: unknown) => error as Error,
    );

  if (protocol === 'modern') return links.adopt(modern());
  if (protocol === 'legacy' || type === 'sse') return links.adopt(legacy());

  if (memory.era === 'legacy') {
    const outcome = await attempt(legacy());
    if (outcome === 'reached') return;
    memory.era = undefined;
    const probed = await attempt(modern());
    if (probed !== 'reached') throw isTelling(probed) ? probed : outcome;
    return;
  }

  const probe = attempt(modern());
  // A server that has the modern era has no SSE to fall back on.
  const session = attempt(legacy((await within(PROBE_MS, probe)) === 'reached' ? 'streamable-http' : type));
  const both = Promise.all([probe, session]);
  // Until one is reached, or both have failed.
  await Promise.race([probe, session].map(async (one) => (await one) === 'reached' || both));
  const [probed, initialized] = (await within(SECOND_ERA_MS, both)) ?? [];
  if (!(probed instanceof Error)) return;
  if (initialized instanceof Error) throw isTelling(probed) ? probed : initialized;
  if (isVerdict(probed)) memory.era = 'legacy';
}
