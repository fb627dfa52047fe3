import { startPlayer } from '../support/conformance-client.ts';
import { runClientConformance } from '../support/conformance.ts';
import { stopHubs } from '../support/hub.ts';

/** The suite expects this very address. Another scenario would try to fetch it, so only one is given it. */
const settingsFor = (scenario: string) => ({
  'oauth.clientMetadataUrl':
    scenario === 'auth/basic-cimd' ? 'https://conformance-test.local/client-metadata.json' : '',
});

const refused = (cause: RegExp, signIns = 0) => ({ signIns, called: [], refusal: expect.stringMatching(cause) });

/** The suite passes these for whatever goes wrong, so the cause is checked here. All others must end with no refusal. */
const STORIES = {
  'auth/scope-retry-limit': refused(/though that has the scope that it asks for \(mcp:admin\)/, 1),
  'auth/resource-mismatch': refused(/metadata is for another resource, https:\/\/evil/),
  'auth/metadata-issuer-mismatch': refused(/is that of another issuer, https:\/\/attacker/),
  'auth/iss-supported-missing': refused(/Issuer mismatch in authorization response.*received undefined/),
  'auth/iss-wrong-issuer': refused(/Issuer mismatch in authorization response.*received &quot;https:\/\/evil/),
  'auth/iss-unexpected': refused(/Issuer mismatch in authorization response.*received &quot;https:\/\/evil/),
  'auth/iss-normalized': refused(/Issuer mismatch in authorization response.*received &quot;http:\/\/localhost:\d+\/&/),
  'auth/scope-step-up': { signIns: 2, called: ['test-tool'] },
  'auth/authorization-server-migration': { signIns: 2, called: ['test-tool'] },
  'http-invalid-tool-headers': { tools: ['valid_tool'], called: ['valid_tool'] },
  // Its server lists a tool, and takes no calls.
  'json-schema-ref-no-deref': { tools: ['lookup_user'], ...refused(/Method not found/) },
};

/** Of those that are not scored. The hub has no DPoP, and no grant that takes an assertion. */
const UNSCORED = ['auth/client-credentials-basic', 'auth/client-credentials-jwt', 'json-schema-2020-12-preservation'];

let play;

beforeAll(async () => (play = await startPlayer()));
afterAll(stopHubs);

// Unless it is pinned, the hub also offers `initialize` to a modern server, which `request-metadata` counts as a fault.
test.each([
  { revision: '2025-11-25', protocol: 'auto', count: 18 },
  { revision: '2026-07-28', protocol: 'modern', count: 32 },
])('the hub passes the $count client scenarios of $revision', async ({ revision, protocol, count }) => {
  const stories = {};
  const { passed, failed, warned, unscoredPassed } = await runClientConformance(revision, async (scenario) => {
    stories[scenario.name] = await play(scenario, revision, protocol, settingsFor(scenario.name));
    return stories[scenario.name].refusal === undefined;
  });
  // The suite allows a reconnection 200 ms, which a busy machine may take. One that is early or far too late fails.
  const warnings = Object.values(warned)
    .flat()
    .filter((message) => !message.includes('reconnected slightly late'));
  expect({ failed, warnings }).toEqual({ failed: {}, warnings: [] });
  expect(passed).toHaveLength(count);
  expect(unscoredPassed).toEqual(expect.arrayContaining(UNSCORED));
  for (const name of [...passed, ...UNSCORED]) {
    const usual = name.startsWith('auth/') ? { called: ['test-tool'] } : {};
    expect({ name, refusal: undefined, ...stories[name] }).toMatchObject({
      name,
      refusal: undefined,
      ...(STORIES[name] ?? usual),
    });
  }
});
