// What a call with an OAuth access token costs, against one with a key. Fails if the target is missed or a row is lost.
import { ECHO_SERVER, numbered, retire } from '../relay/gateways.ts';
import { meanOf, median } from '../relay/measures.ts';
import { launchHub } from '../relay/processes.ts';
import { report } from '../relay/report.ts';
import { prepareStorage } from '../relay/storage.ts';
import { ADMIN_PASSWORD, companyTokens, hubTokens, keys } from './credentials.ts';
import { cpuByCredentials } from './measure.ts';

const TARGET = 1.1;
const TOOLS = 10;
const CONFIG = {
  mcpServers: { echo: { command: process.execPath, args: [ECHO_SERVER, String(TOOLS)] } },
  // Each slice leaves its sessions behind.
  systemConfig: { limits: { sessions: 100_000 } },
};

const storage = await prepareStorage('embedded');
const running = await launchHub(CONFIG, { ...storage, variables: { ADMIN_PASSWORD } });
const hub = { ...running, storage, calls: 0, keys: [], tools: numbered('echo-tool_', TOOLS) };

try {
  await hub.printed(/echo +(ready|still)/);
  const [base, control] = [await keys(hub.url), await keys(hub.url)];
  const [own, company] = [await hubTokens(hub.url), await companyTokens(hub.url)];
  const costs = await cpuByCredentials(hub, [base, control, own, company]);

  const compare = (set: string[]): [ratio: number, detail: string] => {
    const [slices = [], keyed = []] = [costs.get(set), costs.get(base)];
    const [cost, withKey] = [meanOf(slices, 'whole'), meanOf(keyed, 'whole')];
    const typical = median(slices.map(({ whole }, at) => whole / (keyed[at]?.whole ?? NaN))).toFixed(2);
    const times = `${cost.toFixed(1)} µs against ${withKey.toFixed(1)}`;
    return [cost / withKey, `(${times}; median slice ${typical}; ${set[0]?.length} bytes)`];
  };
  for (const [name, set] of Object.entries({ "the hub's": own, "a company's": company })) {
    const [ratio, detail] = compare(set);
    report(`CPU per call with ${name} token, × with a key`, ratio, TARGET, detail);
  }
  const [noise, detail] = compare(control);
  console.log(`A second set of keys, which shows the noise: ${noise.toFixed(2)} ${detail}`);
} finally {
  await retire(hub);
}
