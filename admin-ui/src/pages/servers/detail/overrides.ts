import { updateServer, type CatalogEntry, type Server } from '../../../api';

/** By an admin, and not by its server. */
export const isDescribed = ({ description, definition }: CatalogEntry): boolean =>
  description !== '' && description !== definition['description'];

/** `null` takes a description back. */
export function setOverride(
  server: Server,
  entry: CatalogEntry,
  change: { enabled: boolean } | { description: string | null },
): Promise<Server> {
  // Templates share the overrides of resources.
  const field = entry.kind === 'resourceTemplates' ? 'resources' : entry.kind;
  const has = (name: string): boolean => Object.hasOwn(server[field], name);
  // A new override takes the place of one such as `*`, and must say what that said.
  const inherited = { enabled: entry.enabled, description: isDescribed(entry) ? entry.description : undefined };
  const patch = {
    ...(has(entry.name) && { [entry.name]: change }),
    [entry.key]: has(entry.key) ? change : { ...inherited, ...change },
  };
  return updateServer({ path: { ref: server.id }, body: { [field]: patch } });
}
