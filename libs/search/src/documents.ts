import type { Item } from '@toolway/catalog';
import type { Entry } from '@toolway/view';
import type { ToolDocument } from './tool-document.ts';

/** A document with a number that no other has, so that a list of them has a short key. */
export interface NumberedDocument extends ToolDocument {
  readonly serial: number;
}

const documents = new WeakMap<Item, { source: string; document: NumberedDocument }>();
let lastSerial = 0;

/** The same object in every view and snapshot, for as long as the tool and what an admin says of it are the same. */
export function documentOf(entry: Entry): NumberedDocument {
  const { item, server, override } = entry;
  const serverTags = Object.entries(server.tags).flat();
  const source = JSON.stringify([server.name, server.description, serverTags, override?.description]);
  const known = documents.get(item);
  if (known?.source === source) return known.document;
  const document = {
    serial: ++lastSerial,
    name: item.key,
    serverName: server.name,
    serverDescription: server.description,
    serverTags,
    definition: entry.definition,
  };
  documents.set(item, { source, document });
  return document;
}
