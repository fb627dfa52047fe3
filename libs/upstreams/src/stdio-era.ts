import type { StdioConnection } from '@toolway/servers';
import { bareModernParams } from './era-params.ts';
import { discover, GreetingRefused, initialize, RevisionMismatch } from './handshake.ts';
import type { CreateTransport, Greeting, Link } from './link.ts';
import type { LinkOpener } from './linked-upstream.ts';
import type { EraMemory, Handshake } from './upstream.ts';
import { within } from './within.ts';

/** How long the probe is waited for before `initialize` follows it. It runs while the process starts. */
const PROBE_MS = 500;
const KNOWN_MODERN_PROBE_MS = 10_000;
/** How long `initialize` is waited for, from a server that has shown itself to be modern. */
const INITIALIZE_MS = 1000;
/** How long the probe is waited for once `initialize` has been refused, when there is nothing else to hope for. */
const LAST_RESORT_MS = 5000;

const never = (): Promise<never> => new Promise(() => undefined);

/** `initialize`, then the probe if that is refused. */
async function legacyFirst(link: Link): Promise<Handshake> {
  try {
    return await initialize(link);
  } catch (refusal) {
    if (!(refusal instanceof GreetingRefused)) throw refusal;
    const found = await within(LAST_RESORT_MS, discover(link)).catch(() => undefined);
    if (!found) throw refusal;
    return found;
  }
}

/** The probe, then `initialize` unless it shows a modern server. Only what the server says or does is remembered. */
async function modernFirst(link: Link, memory: EraMemory): Promise<Handshake> {
  const patienceMs = memory.era === 'modern' ? KNOWN_MODERN_PROBE_MS : PROBE_MS;
  memory.era = undefined;
  const asked = [link.peer.nextId];
  const probe = discover(link).then(
    (handshake) => ((memory.era = 'modern'), handshake),
    (error: unknown) => {
      if (error instanceof GreetingRefused && !(error instanceof RevisionMismatch)) memory.era = 'legacy';
      return error as Error;
    },
  );
  const early = await within(patienceMs, probe);
  if (early instanceof RevisionMismatch) throw early;
  if (early) return early instanceof Error ? initialize(link) : early;

  // A server of both eras takes that of the first request after the probe. With this one it stays modern however slow
  // it is to start, and refuses `initialize`.
  asked.push(link.peer.nextId);
  link.greetWith('ping', bareModernParams(link.owner.role)).catch(() => undefined);
  asked.push(link.peer.nextId);
  const initialized = initialize(link);
  const ignored = probe.then((found) => (found instanceof Error ? never() : within(INITIALIZE_MS, initialized)));
  try {
    const found = (await Promise.race([initialized, ignored])) ?? (await probe);
    if (found instanceof Error) throw found;
    return found;
  } catch (refusal) {
    const found = refusal instanceof GreetingRefused ? await within(LAST_RESORT_MS, probe) : undefined;
    if (found && !(found instanceof Error)) return found;
    throw found instanceof RevisionMismatch ? found : refusal;
  } finally {
    for (const id of asked) link.peer.fail(id, new Error('The era is settled.'));
  }
}

/** Starts a process and settles its era. */
export async function reachProcess(
  links: LinkOpener,
  createTransport: CreateTransport,
  { protocol, roots }: StdioConnection,
  memory: EraMemory,
): Promise<void> {
  const start = (greet: Greeting): Link => links.open(createTransport, greet);
  if (protocol !== 'auto') return links.adopt(start(protocol === 'modern' ? discover : initialize));

  // Roots can be given only in the legacy era.
  if (memory.skipsProbe || memory.era === 'legacy' || roots.length > 0) {
    const known = memory.era;
    // If this start fails, the next one probes.
    memory.era = undefined;
    memory.skipsProbe = false;
    const link = start(legacyFirst);
    await links.adopt(link);
    memory.era = link.era === 'modern' ? 'modern' : known;
    return;
  }

  const probed = start((link) => modernFirst(link, memory));
  try {
    await links.adopt(probed);
    return;
  } catch (error) {
    if (probed.pid === undefined) throw error;
    // The probe may be what it hangs or dies on, so the next start has none.
    memory.skipsProbe = memory.era !== 'modern';
    if (!probed.wasCutOff) throw error;
  }
  await probed.close();
  const link = start(memory.skipsProbe ? legacyFirst : discover);
  await links.adopt(link);
  memory.skipsProbe = false;
  memory.era = link.era;
}
