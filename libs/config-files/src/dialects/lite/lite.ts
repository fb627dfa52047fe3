import { NOTHING_DECLARED } from '../../declarations.ts';
import type { Item } from '../../item.ts';
import type { Dialect } from '../dialect.ts';
import { readLiteServers } from './servers.ts';
import { readLiteSettings } from './settings.ts';

const OWN_KEYS = ['version', 'system', 'security', 'gateway', 'tagDefinitions'];

function recognises(root: Item): boolean {
  const servers = root.peek('servers');
  if (root.peek('mcpServers') || root.peek('inputs')) return false;
  if (!servers) return root.peek('version') !== undefined && root.peek('system') !== undefined;
  if (servers.isList || OWN_KEYS.some((key) => root.peek(key))) return true;
  // VS Code has a map of flat entries too, but never these keys.
  const entries = servers.isMap ? [...servers.fields().values()] : [];
  return entries.some((entry) => entry.peek('template') ?? entry.peek('allowedTools'));
}

/** MCP-Hub-Lite's `.mcp-hub.json`: as it is stored, as version 1.0 stored it, and as its README shows it. */
export const lite: Dialect<'mcp-hub-lite'> = {
  id: 'mcp-hub-lite',
  name: 'MCP-Hub-Lite',
  recognises,

  read(root, { findings }) {
    root.get('version');
    const { startTimeout, ...rest } = readLiteSettings(root, findings);
    return { ...NOTHING_DECLARED, ...rest, servers: readLiteServers(root.get('servers'), startTimeout, findings) };
  },
};
