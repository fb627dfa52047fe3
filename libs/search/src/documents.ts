import type { Item } from '@toolway/catalog';
import type { Server } from '@toolway/servers';
import type { Entry, View } from '@toolway/view';
import type { ToolDocument } from './tool-document.ts';

/** A document with a number that no other has, so that a list of them has a short key. */
export interface NumberedDocument extends ToolDocument {
  readonly serial: number;
}

/** More than search reads of it. */
const MAX_SERVER_DESCRIPTION = 600;

const documents = new WeakMap<Item, { source: string; document: NumberedDocument }>();
let lastSerial = 0;

/** The admin's words for a server, or else its own. */
export function descriptionOf(view: View, server: Server): string {
  const own = view.offerOf(server)?.serverInfo.description;
  return server.description || (typeof own === 'string' ? own : '');
}

/** The same object in every view and snapshot, for as long as the tool and what is said of it are the same. */
export function documentOf(view: View, entry: Entry): NumberedDocument {
  const { item, server, override } = entry;
  const serverTags = Object.entries(server.tags).flat();
  const serverDescription = descriptionOf(view, server).slice(0, MAX_SERVER_DESCRIPTION);
  const source = JSON.stringify([server.name, serverDescription, serverTags, override?.description]);
  const known = documents.get(item);
  if (known?.source === source) return known.document;
  const document = {
    serial: ++lastSerial,
    name: item.key,
    serverName: server.name,
    serverDescription,
    serverTags,
    definition: entry.definition,
  };
  documents.set(item, { source, document });
  return document;
}
