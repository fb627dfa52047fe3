import { hasAny, isServerEntry, wrapperAt } from '../shapes.ts';
import { denying, restricted } from '../tool-policy.ts';
import { clientDialect, entriesIn } from './client.ts';

/** Has no unit for `timeout`: some releases count it in milliseconds, and others in seconds. */
export const zed = clientDialect({
  id: 'zed',
  name: 'Zed',
  recognises: (root) => !hasAny(root, 'mcpServers') && wrapperAt(root, 'context_servers') !== undefined,
  entries: (root) => entriesIn(wrapperAt(root, 'context_servers')),

  prepare(entry) {
    const source = entry.get('source').text();
    if (!isServerEntry(entry) && (source === 'extension' || hasAny(entry, 'settings'))) {
      throw entry.fault('comes from an extension of Zed, and the file does not say how to run it');
    }
    return entry;
  },

  policy(root) {
    const agent = root.get('agent');
    const profile = agent.get('profiles').get(agent.get('default_profile').text() ?? 'write');
    return (server) => {
      const tools = [...profile.get('context_servers').get(server.name).get('tools').fields()];
      const denied = tools.filter(([, item]) => item.ask().boolean() === false);
      return restricted(server, denying(denied.map(([name]) => name)));
    };
  },
});
