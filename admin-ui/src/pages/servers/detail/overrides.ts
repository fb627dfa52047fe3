import { updateServer, type CatalogEntry, type Server } from '../../../api';

type Override = Server['tools'][string];

/** Templates share the overrides of resources. */
const fieldOf = ({ kind }: CatalogEntry) => (kind === 'resourceTemplates' ? 'resources' : kind);

export function overrideOf(server: Server, entry: CatalogEntry): Override | undefined {
  const overrides = server[fieldOf(entry)];
  return Object.hasOwn(overrides, entry.key) ? overrides[entry.key] : undefined;
}

/** `null` takes a text back. */
export const setOverride = (
  { id }: Server,
  entry: CatalogEntry,
  patch: { [Field in keyof Override]?: Override[Field] | null },
): Promise<Server> => updateServer({ path: { ref: id }, body: { [fieldOf(entry)]: { [entry.key]: patch } } });
