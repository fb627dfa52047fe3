import type { LibraryConnection } from '@toolway/servers';
import type { ServerFields } from '../applied-content.ts';
import type { DeclaredServer } from '../declarations.ts';

/** A library with the earlier definitions, and their switches, of the items that could not be read this time. */
export function withUnreadKept(
  fields: ServerFields,
  unread: DeclaredServer['unread'],
  base: ServerFields | undefined,
): ServerFields {
  const [now, before] = [fields.connection, base?.connection];
  if (!unread || now.type !== 'library' || before?.type !== 'library') return fields;

  const restored = <Item>(list: keyof typeof unread, read: Item[], earlier: Item[], keyOf: (item: Item) => string) => {
    const [held, stated] = [unread[list], new Set(read.map(keyOf))];
    const stays = (key: string): boolean => !stated.has(key) && (held === 'all' || held.has(key));
    const overrides = Object.entries(base?.[list] ?? {}).filter(([key]) => stays(key));
    return {
      items: [...read, ...earlier.filter((item) => stays(keyOf(item)))],
      overrides: { ...fields[list], ...Object.fromEntries(overrides) },
    };
  };
  // The reader has checked both, and filled in their defaults.
  const [is, was] = [now, before] as [LibraryConnection, LibraryConnection];
  const prompts = restored('prompts', is.prompts, was.prompts, ({ name }) => name);
  const resources = restored('resources', is.resources, was.resources, ({ uri }) => uri);
  return {
    ...fields,
    connection: { ...now, prompts: prompts.items, resources: resources.items },
    prompts: prompts.overrides,
    resources: resources.overrides,
  };
}
