import { foreignWrapperIn } from './dialects/shapes.ts';
import { Fault } from './findings.ts';
import type { Item } from './item.ts';
import type { Form } from './syntax/parse-text.ts';

/** The fault of a file that no dialect knows. */
export function shapeFault(root: Item, { syntax }: Form): Fault {
  if (syntax !== 'json') return new Fault(root.peek('mcp_servers') ?? root, 'servers are expected under "mcp_servers"');
  const wrapper = foreignWrapperIn(root);
  if (wrapper)
    return new Fault(
      wrapper,
      `servers must stand in an object under "mcpServers", not in ${wrapper.path}; Toolway's own keys cannot be mixed into another program's file`,
    );
  return new Fault(
    root,
    'an object with "mcpServers" or another key of mcp_settings.json is expected; no servers were found',
  );
}
