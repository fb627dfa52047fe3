import { hasAny, isServerEntry, valuesOf, wrapperAt } from '../shapes.ts';
import { clientDialect, entriesIn } from './client.ts';

export const codex = clientDialect({
  id: 'codex',
  name: 'Codex',
  syntax: 'toml',
  // TOML has no closing mark, so a file with no server in it may be one that is still being written.
  recognises: (root) => valuesOf(wrapperAt(root, 'mcp_servers')).some(isServerEntry),
  habits: { rewrite: undefined },
  entries: (root) => entriesIn(wrapperAt(root, 'mcp_servers')),

  prepare(entry) {
    if (hasAny(entry, 'command') && hasAny(entry, 'url') && !hasAny(entry, 'type')) {
      throw entry.fault('has both a "command" and a "url"');
    }
    return entry;
  },

  amend(server, entry) {
    // Codex has no placeholders. It names variables in keys of their own, and those have become placeholders of ours.
    const namesVariables = hasAny(entry, 'bearer_token_env_var', 'env_http_headers');
    const literal = !namesVariables && JSON.stringify(server.connection).includes('$') ? { literal: true } : {};
    // A tool that has only its `approval_mode` here must not thereby escape the allow-list.
    const tools = Object.entries(server.tools ?? {}).filter(
      ([, { enabled, description }]) => enabled !== undefined || description !== undefined,
    );
    return { ...server, connection: { ...literal, ...server.connection }, tools: Object.fromEntries(tools) };
  },
});
