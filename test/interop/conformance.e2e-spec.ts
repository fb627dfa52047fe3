import { CONFORMANCE_FIXTURE, runConformance } from '../support/conformance.ts';
import { startHub, stopHubs } from '../support/hub.ts';
import { cleanUp, serve } from '../support/upstreams.ts';

const PATIENCE_MS = 180_000;

/** `impossible` gives the scenarios that cannot pass when the upstream speaks only `otherEra`, each with the reason. */
const REVISIONS = [
  { revision: '2025-11-25', scored: 30, otherEra: 'modern', impossible: {} },
  {
    revision: '2026-07-28',
    scored: 37,
    otherEra: 'legacy',
    impossible: {
      'input-required-result-basic-elicitation': 'It expects the key "user_name", and a legacy request has no key.',
      'input-required-result-basic-list-roots':
        "Legacy roots belong to a connection, so a shared one gets no client's.",
      'input-required-result-multiple-input-requests': 'It expects three requests in one result, roots among them.',
    },
  },
];

afterEach(async () => {
  await stopHubs();
  await cleanUp();
});

/** The address of the fixture behind a hub. Only a server's own endpoint keeps the names that the suite expects. */
async function behindHub(flags: string[] = [], fields = {}): Promise<string> {
  const { url } = await serve(CONFORMANCE_FIXTURE, ...flags);
  const mcpServers = { conformance: { type: 'streamable-http', url, ...fields } };
  const hub = await startHub({ config: { mcpServers, systemConfig: { routing: { enableBearerAuth: false } } } });
  await hub.ready();
  return `${hub.url}/mcp/conformance`;
}

describe.each(REVISIONS)('the official suite for $revision', ({ revision, scored, otherEra, impossible }) => {
  test.each([
    ['directly', async () => (await serve(CONFORMANCE_FIXTURE)).url],
    ['through a hub', () => behindHub()],
  ])(
    `passes ${scored} of ${scored} %s, with no warning`,
    async (_, open) => {
      const { passed, failed, warned } = await runConformance(await open(), revision);
      expect({ failed, warned }).toEqual({ failed: {}, warned: {} });
      expect(passed).toHaveLength(scored);
    },
    PATIENCE_MS,
  );

  test(
    `passes all that the eras allow with a ${otherEra} upstream`,
    async () => {
      const url = await behindHub(['--era', otherEra], { protocol: otherEra });
      const { passed, failed } = await runConformance(url, revision);
      const names = Object.keys(impossible);
      expect(failed).toEqual(Object.fromEntries(names.map((name) => [name, expect.any(Array)])));
      expect(passed).toHaveLength(scored - names.length);
    },
    PATIENCE_MS,
  );
});
