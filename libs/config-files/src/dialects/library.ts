import {
  promptSchema,
  resourceSchema,
  serverFieldsSchema,
  type LibraryPrompt,
  type LibraryResource,
} from '@toolway/servers';
import type { ServerFields } from '../applied-content.ts';
import type { DeclaredServer, Section } from '../declarations.ts';
import type { Findings } from '../findings.ts';
import type { Item } from '../item.ts';
import { readEnabled, readOverrides } from './overrides.ts';
import { attempt, readSection } from './read-section.ts';

/** Of the server that the keys `prompts` and `resources` at the top of a file become. */
export const LIBRARY_NAME = 'hub-library';

type Overrides = Pick<ServerFields, 'tools' | 'prompts' | 'resources'>;

/** MCPHub gives each an id, and the hub knows them by name and by URI. */
function described(item: Item) {
  item.get('id');
  return { title: item.get('title').text(), description: item.get('description').text() };
}

const readPrompt = (item: Item): LibraryPrompt =>
  item.check(promptSchema, {
    name: item.get('name').requiredText(),
    ...described(item),
    template: wholeText(item, 'template'),
    arguments: item
      .get('arguments')
      .list()
      .map((one) => ({
        name: one.get('name').requiredText(),
        ...described(one),
        required: one.get('required').boolean(),
      })),
  });

const readResource = (item: Item): LibraryResource =>
  item.check(resourceSchema, {
    uri: item.get('uri').requiredText(),
    name: item.get('name').text(),
    ...described(item),
    mimeType: item.get('mimeType').text(),
    content: wholeText(item, 'content'),
  });

/** It may be empty, but not absent. */
const wholeText = (item: Item, key: string): string =>
  item.peek(key)?.content === '' ? '' : item.get(key).requiredText();

const OFF = { enabled: false };

/** The lists of an entry of the type `library`. */
export const readLibrary = (entry: Item) => ({
  prompts: entry.get('prompts').list().map(readPrompt),
  resources: entry.get('resources').list().map(readResource),
});

/** Its lists have the keys under which other entries have their overrides, so these stand in `overrides`. */
export function readLibraryOverrides(entry: Item): Overrides {
  const stated = readOverrides(entry.get('overrides'), []);
  const withSwitches = (list: 'prompts' | 'resources', field: string) => {
    const overrides = new Map(Object.entries(stated[list] ?? {}));
    for (const item of entry.get(list).list()) {
      const key = item.get(field).requiredText();
      if (readEnabled(item) === false) overrides.set(key, { ...overrides.get(key), ...OFF });
    }
    return Object.fromEntries(overrides);
  };
  return { ...stated, prompts: withSwitches('prompts', 'name'), resources: withSwitches('resources', 'uri') };
}

function readList<Value>(list: Item, noun: string, field: string, read: (item: Item) => Value, findings: Findings) {
  const { entries, held } = readSection(list, findings, {
    noun,
    itemsOf: () => list.list(),
    identify: (item) => item.peek(field)?.text(),
    read(item) {
      const key = item.get(field).requiredText();
      return { key, name: key, value: { defined: read(item), isOff: readEnabled(item) === false } };
    },
  });
  return {
    defined: entries.map(({ value }) => value.defined),
    overrides: Object.fromEntries(entries.flatMap(({ key, value }) => (value.isOff ? [[key, OFF]] : []))),
    held,
  };
}

/** The servers of a file, and one more for MCPHub's own prompts and resources. All its users may use those. */
export function withOwnLibrary(
  servers: Section<DeclaredServer>,
  root: Item,
  findings: Findings,
): Section<DeclaredServer> {
  const lists = [root.get('prompts'), root.get('resources')] as const;
  const place = lists.find((list) => (list.isList ? list.list().length > 0 : !list.isUnset));
  if (!place) return servers;
  const subject = { kind: 'server', name: LIBRARY_NAME };
  if (root.peek('mcpServers')?.peek(LIBRARY_NAME)) {
    for (const list of lists) list.dismiss();
    findings.problem(
      place,
      `"prompts" and "resources" are skipped, as they would become the server "${LIBRARY_NAME}", which the file has too. Rename that, or move them into an entry of the type library.`,
    );
    return servers;
  }

  const prompts = readList(lists[0], 'prompt', 'name', readPrompt, findings);
  const resources = readList(lists[1], 'resource', 'uri', readResource, findings);
  const held = { ...servers, held: servers.held === 'all' ? servers.held : new Set([...servers.held, LIBRARY_NAME]) };
  const value: DeclaredServer = {
    name: LIBRARY_NAME,
    connection: { type: 'library', prompts: prompts.defined, resources: resources.defined },
    prompts: prompts.overrides,
    resources: resources.overrides,
    audience: { everyone: true, owner: undefined },
    unread: { prompts: prompts.held, resources: resources.held },
  };
  if (prompts.defined.length + resources.defined.length === 0) {
    return [prompts, resources].some((list) => list.held === 'all' || list.held.size > 0) ? held : servers;
  }
  return attempt(
    () => {
      root.check(serverFieldsSchema.shape.connection, value.connection);
      const entry = { key: LIBRARY_NAME, name: LIBRARY_NAME, place: { line: place.line, column: place.column }, value };
      return { ...servers, entries: [...servers.entries, entry] };
    },
    (fault) => {
      findings.problem(fault.place, `${fault.message}. All are skipped; any earlier ones stay.`, subject);
      return held;
    },
  );
}
