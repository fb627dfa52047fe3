import { looseKey, type View } from '@toolway/view';
import type { Target } from '../target.ts';

/**
 * MCP-Hub-Lite also takes `getSum` for `get-sum`, and `mcp__server__tool`. A name that means something as it is written
 * is never read loosely, so a denied tool does not turn into its sibling.
 */
export function looseTarget(view: View, target: Target): Target {
  if (view.knows('tools', target.name)) return target;
  const asked = looseKey(target.name);
  const [only, ...others] = view
    .list('tools')
    .filter(({ server }) => target.serverName === undefined || server.name === target.serverName)
    .filter(({ server, item }) => looseKey(item.key) === asked || looseKey(`mcp${server.name}${item.key}`) === asked);
  return only && others.length === 0 ? { ...target, name: only.name, serverName: only.server.name } : target;
}
