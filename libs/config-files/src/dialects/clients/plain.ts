// Clients whose every key the shared reader knows.
import { EDITOR_VALUE, FILE_CONTENT, SEPARATOR } from '../placeholders.ts';
import {
  hasAny,
  isBareMap,
  isServerEntry,
  someEntryHas,
  someEntryMentions,
  someTypeIs,
  usualEntries,
} from '../shapes.ts';
import { clientDialect } from './client.ts';

export const claudeDesktop = clientDialect({
  id: 'claude-desktop',
  name: 'Claude Desktop',
  recognises: (root) => hasAny(root, 'mcpServers') && hasAny(root, 'globalShortcut', 'preferences'),
});

export const cursor = clientDialect({
  id: 'cursor',
  name: 'Cursor',
  recognises: (root) =>
    someEntryHas(root, 'envFile') ||
    usualEntries(root).some((entry) => hasAny(entry.peek('auth'), 'CLIENT_ID')) ||
    [EDITOR_VALUE, SEPARATOR].some((placeholder) => someEntryMentions(root, placeholder)),
});

export const windsurf = clientDialect({
  id: 'windsurf',
  name: 'Windsurf',
  recognises: (root) => someEntryHas(root, 'serverUrl') || someEntryMentions(root, FILE_CONTENT),
});

export const anythingLlm = clientDialect({
  id: 'anythingllm',
  name: 'AnythingLLM',
  recognises: (root) => someEntryHas(root, 'anythingllm') || someTypeIs(root, 'streamable'),
});

export const metaMcp = clientDialect({
  id: 'metamcp',
  name: 'MetaMCP',
  recognises: (root) => someEntryHas(root, 'bearerToken') || someTypeIs(root, 'STDIO', 'SSE', 'STREAMABLE_HTTP'),
});

export const warp = clientDialect({
  id: 'warp',
  name: 'Warp',
  recognises: (root) => isBareMap(root) && someEntryHas(root, 'working_directory', 'start_on_launch'),
});

export const perplexity = clientDialect({
  id: 'perplexity',
  name: 'Perplexity',
  recognises: (root) => isServerEntry(root) && hasAny(root, 'useBuiltInNode'),
});

export const zencoder = clientDialect({ id: 'zencoder', name: 'Zencoder', recognises: isServerEntry });
