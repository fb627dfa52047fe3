import type { Item } from '../../item.ts';
import { hasAny, wrapperAt } from '../shapes.ts';
import { clientDialect, entriesIn } from './client.ts';

/** In mcp.json, in settings.json, and in a workspace file. */
const wrapperOf = (root: Item): Item | undefined =>
  wrapperAt(root, 'servers') ??
  wrapperAt(root, 'mcp', 'servers') ??
  wrapperAt(root, 'mcp.servers') ??
  wrapperAt(root, 'settings', 'mcp', 'servers');

export const vscode = clientDialect({
  id: 'vscode',
  name: 'VS Code',
  recognises: (root) => !hasAny(root, 'mcpServers') && wrapperOf(root) !== undefined,
  // It falls back to SSE.
  habits: { typeOf: (spelling) => (spelling === 'http' ? 'auto' : undefined) },
  entries(root) {
    const wrapper = wrapperOf(root);
    // They word the prompt for each `${input:…}`, which for us is a value still to be given.
    wrapper?.parent?.get('inputs').dismiss();
    return entriesIn(wrapper);
  },
});
