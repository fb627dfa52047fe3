import { bareVariables } from '../placeholders.ts';
import { hasAny, someEntryHas } from '../shapes.ts';
import { policyOf, restricted } from '../tool-policy.ts';
import { clientDialect } from './client.ts';
import { bounded, offIf, rulesIn, sanitized } from './lists.ts';

const LISTS = ['mcp', 'tools', 'allowMCPServers', 'excludeMCPServers', 'excludeTools'];
const SETTINGS = ['selectedAuthType', 'contextFileName', 'general', 'ui', 'security'];

/** Qwen Code writes the same. Each list has a nested spelling and an earlier, flat one. */
export const geminiCli = clientDialect({
  id: 'gemini-cli',
  name: 'Gemini CLI',
  recognises: (root) =>
    (hasAny(root, 'mcpServers') && hasAny(root, ...LISTS, ...SETTINGS)) ||
    someEntryHas(root, 'httpUrl', 'trust', 'includeTools', 'excludeTools', 'authProviderType'),
  habits: { timeoutUnit: 'milliseconds', rewrite: bareVariables },

  policy(root, entries) {
    const mcp = root.get('mcp');
    const excluded = new Set(
      [mcp.get('excluded'), root.get('excludeMCPServers')].flatMap((list) => list.texts() ?? []),
    );
    const allowLists = [mcp.get('allowed'), root.get('allowMCPServers')]
      .filter(({ isUnset }) => !isUnset)
      .map((list) => new Set(list.texts()));
    const denied = [root.get('tools').get('exclude'), root.get('excludeTools')].flatMap((list) => rulesIn(list, false));
    // One with an argument, as `run_shell_command(rm)`, is about a tool of the client itself.
    const rules = bounded(
      denied.filter(({ pattern }) => !pattern.includes('(')),
      entries,
    );
    const prefixesOf = (name: string): string[] => [`${name}__`, `mcp__${name}__`, `mcp_${name}_`];
    const isQualified = ({ pattern }: { pattern: string }): boolean => /__|^mcp_/.test(pattern);
    const qualified = rules.filter(isQualified);
    const everywhere = policyOf(
      rules.filter((rule) => !isQualified(rule)),
      [''],
    );

    return (server) => {
      const { name } = server;
      const isOff = excluded.has(name) || allowLists.some((allowed) => !allowed.has(name));
      const own = policyOf(qualified, [name, sanitized(name)].flatMap(prefixesOf));
      return restricted(restricted(offIf(isOff, server), everywhere), own);
    };
  },
});
