import type { SearchResult } from '@toolway/admin-api';
import { defineOnHub, onHub, type Family, type OutputOptions } from '../define.ts';
import type { HubClient } from '../hub/hub-client.ts';
import { endpointOf } from '../input/endpoint.ts';
import { wholeNumber } from '../input/values.ts';
import { printTable } from '../output/table.ts';
import { printJson, tell } from '../output/terminal.ts';

type Options = OutputOptions & { limit: number; endpoint?: string };

async function find(hub: HubClient, options: Options, words: string[]): Promise<void> {
  const endpoint = options.endpoint === undefined ? undefined : endpointOf(options.endpoint);
  const result = await hub.get<SearchResult>('catalog/search', { q: words.join(' '), limit: options.limit, endpoint });
  if (options.json) {
    printJson(result);
    return;
  }
  if (result.items.length === 0) tell('No tool fits.');
  else {
    printTable(result.items, {
      score: ({ score }) => score.toFixed(2),
      server: ({ server }) => server,
      tool: ({ ownName }) => ownName,
      description: ({ description }) => description,
    });
  }
  if (result.reason) tell(`Searched by words alone: ${result.reason}`);
}

export const search: Family = (program) => {
  defineOnHub(program, 'search <words...>', 'search for tools, as an agent would', [
    'search read a file',
    'search "open a pull request" --endpoint dev --limit 3',
  ])
    .option('-n, --limit <count>', 'how many at most', wholeNumber(1, 100), 10)
    .option('--endpoint <endpoint>', 'only in this group or server')
    .action(onHub(find));
};
