// `npm run bench:tokens -- FOLDER`: what smart routing saves an agent. docs/meta-tools.md gives the method.
import type { AddressInfo } from 'node:net';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StreamableHTTPClientTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import { getEncoding } from 'js-tiktoken';
import { startHubOn } from '../relay/gateways.ts';
import { readDataSets, type DataSet } from '../search/data-sets.ts';
import { serveCatalog } from './catalog-server.ts';

const SIZES = [100, 500];
const MAX_QUERIES = 200;

const encoding = getEncoding('o200k_base');
const tokensIn = (text: string): number => encoding.encode(text, 'all').length;
const targetFor = (tools: number): number => (tools >= 500 ? 95 : 70);

/** Measures each size on a hub of its own, whose servers hold the catalog's first tools. */
async function measure({ documents, queryFiles }: DataSet, size: number): Promise<void> {
  const taken = documents.slice(0, size);
  const names = [...new Set(taken.map(({ serverName }) => serverName))];
  const servers = names.map((name) => [name, taken.filter(({ serverName }) => serverName === name)] as const);
  const catalog = await serveCatalog(
    servers.map(([, tools]) => tools.map(({ definition }) => ({ inputSchema: { type: 'object' }, ...definition }))),
  );
  const { port } = catalog.address() as AddressInfo;
  const mcpServers = Object.fromEntries(
    servers.map(([name], at) => [name, { type: 'http', protocol: 'legacy', url: `http://127.0.0.1:${port}/${at}` }]),
  );
  const config = { mcpServers, systemConfig: { routing: { enableBearerAuth: false }, calls: { listWaitMs: 60_000 } } };
  const hub = await startHubOn(config, /^Servers$/m);
  const [all, smart] = [new Client({ name: 'all', version: '1' }), new Client({ name: 'smart', version: '1' })];
  try {
    await all.connect(new StreamableHTTPClientTransport(hub.url));
    await smart.connect(new StreamableHTTPClientTransport(new URL(`${hub.url.href}/$smart`)));
    const { tools } = await all.listTools();
    const queries = queryFiles
      .flatMap((file) => file.queries)
      .filter(({ relevant }) =>
        relevant.some((one) => taken.some((d) => d.serverName === one.server && d.name === one.tool)),
      )
      .slice(0, MAX_QUERIES);
    let found = 0;
    for (const { query } of queries) {
      const { content } = await smart.callTool({ name: 'search_tools', arguments: { query } });
      found += tokensIn((content as { text: string }[])[0]?.text ?? '') / queries.length;
    }
    const full = tokensIn(JSON.stringify(tools));
    const listed = tokensIn(JSON.stringify((await smart.listTools()).tools));
    const saved = 100 * (1 - (listed + found) / full);
    const isMet = queries.length > 0 && saved >= targetFor(size);
    if (!isMet) process.exitCode = 1;
    console.log(
      `${queryFiles[0]?.name.split('/')[0]}, ${tools.length} tools: ${full} tokens in full; ${listed} + ${found.toFixed(0)}`,
      `by search (${queries.length} queries); ${saved.toFixed(1)}% fewer, ${isMet ? 'within' : 'MISSES'} ${targetFor(size)}`,
    );
  } finally {
    await Promise.all([all.close(), smart.close()]);
    await hub.stop();
    catalog.close();
  }
}

const [folder] = process.argv.slice(2);
if (!folder) throw new Error('Usage: npm run bench:tokens -- FOLDER');
for (const set of readDataSets(folder)) {
  const { length } = set.documents;
  for (const size of [...SIZES.filter((one) => one < length), length]) await measure(set, size);
}
