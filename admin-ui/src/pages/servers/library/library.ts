import type { Signal } from '@angular/core';
import type { Server } from '../../../api';

export type Library = Extract<Server['connection'], { type: 'library' }>;
export type Prompt = Library['prompts'][number];
export type Resource = Library['resources'][number];

/** What a dialog edits. With no item, it adds one. */
export interface Editing<Item> {
  server: Signal<Server>;
  items: Signal<Item[]>;
  item?: Item;
}

/**
 * Gives the condition for a save. The etag is the whole library's, so a change of another item must not refuse the
 * save, and one of this item must. Call it when the dialog opens.
 */
export function conditionFor<Item>({ server, items, item }: Editing<Item>): () => { 'If-Match': string } {
  const [{ etag }, opened] = [server(), JSON.stringify(item)];
  const isUntouched = (): boolean => !item || items().some((one) => JSON.stringify(one) === opened);
  return () => ({ 'If-Match': isUntouched() ? server().etag : etag });
}
