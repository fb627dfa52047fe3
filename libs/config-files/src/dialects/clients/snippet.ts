import { hasAny, isBareMap, isServerEntry, wrapperAt } from '../shapes.ts';
import { clientDialect, entriesIn } from './client.ts';

/** Text out of a server's README that is written for no client in particular. */
export const snippet = clientDialect({
  id: 'snippet',
  name: 'a snippet',
  recognises: (root, { isExcerpt }) =>
    hasAny(root, 'mcpServers')
      ? isExcerpt
      : isServerEntry(root) || isBareMap(root) || wrapperAt(root, 'mcp_servers') !== undefined,
  entries: (root) => entriesIn(wrapperAt(root, 'mcp_servers')),
});
