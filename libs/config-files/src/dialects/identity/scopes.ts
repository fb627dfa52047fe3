import type { Item } from '../../item.ts';

export const scopesIn = (text: string): string[] => text.split(/\s+/).filter(Boolean);

/** A list, or one text with spaces as OAuth itself writes them. */
export const readScopes = (item: Item): string[] | undefined =>
  item.isUnset ? undefined : (item.isList ? (item.texts() ?? []) : [item.requiredText()]).flatMap(scopesIn);
