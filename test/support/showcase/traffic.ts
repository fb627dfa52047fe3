import { CallLog, CallTotals } from '@toolway/activity';
import fc from 'fast-check';
import { SAMPLES } from './servers.ts';

const HOUR_MS = 3_600_000;
const USUAL_MS = { tracker: 90, wiki: 40, warehouse: 380, calendar: 120 };
const share = fc.noBias(fc.integer({ min: 0, max: 9999 })).map((value) => value / 10_000);

/** A day of made-up calls by these keys, written straight to the log, so that charts have a past. */
export async function recordSampleTraffic(hub, keys, count: number): Promise<void> {
  const log = hub.app.get(CallLog);
  const ids = new Map((await hub.admin.items('servers')).map(({ name, id }) => [name, id]));
  const tools = Object.entries(SAMPLES).flatMap(([server, { tools }]) =>
    tools.map(({ name }, at) => ({ server, name, at })),
  );
  tools.sort((a, b) => a.at - b.at);
  const draws = fc.sample(fc.tuple(share, share, share, share, share, share), { seed: 1, numRuns: count });

  for (const [early, late, which, who, luck, slowness] of draws) {
    const { server, name } = tools[Math.floor(which ** 2 * tools.length)];
    const { id, name: keyName, grant } = keys[Math.floor(who * keys.length)];
    log.record({
      at: Math.round(Date.now() - Math.abs(early + late - 0.6) * 17 * HOUR_MS),
      durationMs: USUAL_MS[server] * (0.5 + 2 * slowness ** 3),
      outcome: luck < 0.015 ? 'tool_error' : luck < 0.02 ? 'timeout' : 'ok',
      principal: { kind: 'key', id, name: keyName },
      endpoint: grant.groups[0] ?? '',
      server: { id: ids.get(server), name: server },
      instanceId: '0',
      kind: 'tool',
      name,
    });
  }
  await log.flush();
  await hub.app.get(CallTotals).flush();
}
