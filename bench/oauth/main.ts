// What a call with an OAuth access token costs, against one with a key. Fails if the target is missed or a row is lost.
import { ECHO_SERVER, numbered, retire, type Hub } from '../relay/gateways.ts';
import { cpuPerCall, meanOf, median } from '../relay/measures.ts';
import { launchHub } from '../relay/processes.ts';
import { report } from '../relay/report.ts';
import { prepareStorage } from '../relay/storage.ts';
import { ADMIN_PASSWORD, companyTokens, hubTokens, keys, type Obtain } from './credentials.ts';

const SLICES = 21;
const TARGET = 1.1;
const TOOLS = 10;
const CONFIG = { mcpServers: { echo: { command: process.execPath, args: [ECHO_SERVER, String(TOOLS)] } } };

const hubs: Hub[] = [];

/** A hub for each kind, so that work which it puts off is charged to that kind. */
async function startHubFor(obtain: Obtain): Promise<Hub> {
  const storage = await prepareStorage('embedded');
  const running = await launchHub(CONFIG, { ...storage, variables: { ADMIN_PASSWORD } });
  const hub = { ...running, storage, calls: 0, keys: [] as string[], tools: numbered('echo-tool_', TOOLS) };
  hubs.push(hub);
  await hub.printed(/echo +(ready|still)/);
  hub.keys = await obtain(hub.url);
  return hub;
}

try {
  const base = await startHubFor(keys);
  const own = await startHubFor(hubTokens);
  const company = await startHubFor(companyTokens);
  const control = await startHubFor(keys);
  const costs = await cpuPerCall(hubs, SLICES);

  const compare = (hub: Hub): [ratio: number, detail: string] => {
    const [slices = [], keyed = []] = [costs.get(hub), costs.get(base)];
    const [cost, withKey] = [meanOf(slices, 'whole'), meanOf(keyed, 'whole')];
    const typical = median(slices.map(({ whole }, at) => whole / (keyed[at]?.whole ?? NaN))).toFixed(2);
    const times = `${cost.toFixed(1)} µs against ${withKey.toFixed(1)}`;
    return [cost / withKey, `(${times}; median slice ${typical}; ${hub.keys[0]?.length} bytes)`];
  };
  for (const [name, hub] of Object.entries({ "the hub's": own, "a company's": company })) {
    const [ratio, detail] = compare(hub);
    report(`CPU per call with ${name} token, × with a key`, ratio, TARGET, detail);
  }
  const [noise, detail] = compare(control);
  console.log(`A second hub with keys, which shows the noise: ${noise.toFixed(2)} ${detail}`);
} finally {
  await Promise.all(hubs.map(retire));
}
