// What to tell someone whose file holds servers, but not where they belong.
import { Fault, Findings } from './findings.ts';
import { attempt } from './dialects/read-section.ts';
import type { Item } from './item.ts';
import { parseJsonc } from './parse-jsonc.ts';

const SERVER_KEYS = ['command', 'url', 'serverUrl', 'httpUrl', 'baseUrl'];
const FOREIGN_WRAPPERS = ['servers', 'mcp', 'context_servers', 'mcp_servers'];

export const isServerEntry = (item: Item): boolean => SERVER_KEYS.some((key) => item.peek(key)?.isMap === false);

const holdsServers = (item: Item | undefined): boolean =>
  Boolean(item?.isMap && [...item.fields().values()].some(isServerEntry));

/** The fault of a text that is the inside of an object, as when it is copied out of a larger file. */
export function fragmentFault(text: string): Fault | undefined {
  const root = attempt(
    () => parseJsonc(`{${text}\n}`, new Findings()),
    () => undefined,
  );
  const [first] = root?.fields().values() ?? [];
  if (!root || !first) return undefined;
  const place = { line: first.line, column: first.line === 1 ? first.column - 1 : first.column };
  const whole = holdsServers(root) ? '{ "mcpServers": { … } }' : '{ … }';
  return new Fault(place, `this is only a part of a config file; put it inside ${whole}`);
}

/** The fault of a file that no dialect knows. */
export function shapeFault(root: Item): Fault {
  if (isServerEntry(root)) {
    return new Fault(root, 'this is one server with no name; put it inside { "mcpServers": { "its-name": … } }');
  }
  if (holdsServers(root))
    return new Fault(root, 'these are servers with no wrapper; put them inside { "mcpServers": … }');
  const wrapper = FOREIGN_WRAPPERS.map((key) => root.peek(key)).find(holdsServers);
  if (wrapper) return new Fault(wrapper, `servers must stand under "mcpServers", not "${wrapper.key}"`);
  return new Fault(root, 'an object with "mcpServers" or another key of mcp_settings.json is expected');
}
