import { inject, Injectable } from '@angular/core';
import { updateServer, type CatalogEntry, type Server } from '../../../api';
import { Confirmation } from '../../../kit/confirmation';

/** `null` takes a description or a verdict back. */
type Change = { enabled: boolean } | { description: string | null } | { readOnly: boolean | null };

/** By an admin, and not by its server. */
export const isDescribed = ({ description, definition }: CatalogEntry): boolean =>
  description !== '' && description !== definition['description'];

/** What an admin has said of whether a tool is read-only, if anything. */
export function readOnlyOverrideOf({ tools }: Server, { kind, ownName, name }: CatalogEntry): boolean | undefined {
  if (kind !== 'tools') return undefined;
  const own = [ownName, name].filter((one) => Object.hasOwn(tools, one));
  return (own.length > 0 ? own : ['*']).map((one) => tools[one]?.readOnly).find((said) => said !== undefined);
}

function overridePatch(server: Server, entry: CatalogEntry, change: Change) {
  // Templates share the overrides of resources.
  const field = entry.kind === 'resourceTemplates' ? 'resources' : entry.kind;
  const has = (name: string): boolean => Object.hasOwn(server[field], name);
  // A new override takes the place of one such as `*`, and must say what that said.
  const inherited = {
    enabled: entry.enabled,
    description: isDescribed(entry) ? entry.description : undefined,
    readOnly: readOnlyOverrideOf(server, entry),
  };
  const patch = {
    ...(has(entry.name) && { [entry.name]: change }),
    [entry.ownName]: has(entry.ownName) ? change : { ...inherited, ...change },
  };
  return { [field]: patch };
}

@Injectable({ providedIn: 'root' })
export class Overrides {
  private readonly confirmation = inject(Confirmation);

  /** Asks first if someone would gain or lose a tool, and gives `false` if that was declined. */
  async set(server: Server, entry: CatalogEntry, change: Change): Promise<Server | false> {
    const [ref, body] = [server.id, overridePatch(server, entry, change)];
    return (
      (await this.confirmation.review({ kind: 'server', action: 'update', ref, body })) &&
      updateServer({ path: { ref }, body })
    );
  }
}
