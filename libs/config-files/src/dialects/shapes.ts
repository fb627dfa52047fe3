// Looks at a file without asking for anything in it, and never throws.
import type { Item } from '../item.ts';

const SERVER_KEYS = ['command', 'url', 'serverUrl', 'httpUrl', 'baseUrl'];

export function valuesOf(item: Item | undefined): Item[] {
  const content = item?.content;
  if (content instanceof Map) return [...content.values()];
  return Array.isArray(content) ? content : [];
}

export const hasAny = (item: Item | undefined, ...keys: string[]): boolean => keys.some((key) => item?.peek(key));

export function textAt(item: Item | undefined, key: string): string {
  const content = item?.peek(key)?.content;
  return typeof content === 'string' ? content : '';
}

export const isServerEntry = (item: Item): boolean =>
  SERVER_KEYS.some((key) => item.peek(key)?.isMap === false) ||
  ['openapi', 'library'].includes(textAt(item, 'type')) ||
  textAt(item.peek('command'), 'path') !== '' ||
  (textAt(item.peek('transport'), 'type') !== '' && hasAny(item.peek('transport'), ...SERVER_KEYS));

/** MCPHub's lists of its own prompts and resources. */
export const hasOwnLibrary = (root: Item): boolean =>
  Object.entries({ prompts: 'template', resources: 'content' }).some(
    ([key, field]) => root.peek(key)?.isList && valuesOf(root.peek(key)).some((item) => item.peek(field)),
  );

/** The object of servers at this path, unless it is itself a server that happens to be called so. */
export function wrapperAt(root: Item, ...path: string[]): Item | undefined {
  const item = path.reduce<Item | undefined>((above, key) => above?.peek(key), root);
  return item?.isMap && !isServerEntry(item) ? item : undefined;
}

/** What holds servers under another name than `mcpServers`. */
export function foreignWrapperIn(root: Item): Item | undefined {
  const isEntry = (item: Item): boolean =>
    isServerEntry(item) || hasAny(item, 'template', 'managedProcess', 'endpoint');
  const candidates = [...valuesOf(root), root.peek('mcp')?.peek('servers')];
  // MCPHub keeps its prompts, which have a `template` too, beside the servers.
  return candidates.find(
    (item) => item?.key !== 'prompts' && item?.key !== 'systemConfig' && valuesOf(item).some(isEntry),
  );
}

/** Servers with no wrapper. All must be objects, or any JSON with a `url` one level down would pass. */
export function isBareMap(root: Item): boolean {
  const values = valuesOf(root).filter(({ key }) => key !== '$schema' && key !== 'inputs');
  return root.isMap && !root.peek('mcpServers') && values.every(({ isMap }) => isMap) && values.some(isServerEntry);
}

/** The entries under `mcpServers`, or those of a text that lacks this wrapper. */
export function usualEntries(root: Item): Item[] {
  if (root.peek('mcpServers')) return valuesOf(root.peek('mcpServers'));
  if (isServerEntry(root)) return [root];
  return isBareMap(root) ? valuesOf(root) : [];
}

export const someEntryHas = (root: Item, ...keys: string[]): boolean =>
  usualEntries(root).some((entry) => hasAny(entry, ...keys));

export const someTypeIs = (root: Item, ...types: string[]): boolean =>
  usualEntries(root).some((entry) => types.includes(textAt(entry, 'type')));

export function someEntryMentions(root: Item, pattern: RegExp): boolean {
  const mentions = (item: Item): boolean =>
    typeof item.content === 'string' ? pattern.test(item.content) : valuesOf(item).some(mentions);
  return usualEntries(root).some(mentions);
}
