import type { AppliedContent } from '../applied-content.ts';
import type { Declarations } from '../declarations.ts';
import type { Findings } from '../findings.ts';

type Servers = AppliedContent['servers'];

/** The servers of the hub's config file, marked where an import has stated them too. */
export function shareServers(inFile: Servers, imported: Servers, declared: Declarations, findings: Findings): Servers {
  const places = new Map(declared.servers.entries.map(({ key, place }) => [key, place]));
  const placesById = new Map(imported.map(({ id, key }) => [id, places.get(key)]));
  return inFile.map((entry) => {
    const place = placesById.get(entry.id);
    if (!place) return entry;
    findings.note(
      place,
      `The hub's config file has "${entry.name}" too. An edit there still changes it, but taking it out there does not delete it.`,
    );
    return { ...entry, isImported: true };
  });
}
