import type { Entry, View } from '@toolway/view';
import { embeddedText } from './dense/embedded-text.ts';
import { documentOf } from './documents.ts';
import { FIELDS, fieldTexts } from './lexical/fields.ts';

/** What search knows of a tool, for an admin who wonders why it ranks as it does. */
export function textsOf(view: View, entry: Entry): { searchableText: string; searchedFields: Record<string, string> } {
  const document = documentOf(view, entry);
  const texts = fieldTexts(document);
  return {
    searchableText: embeddedText(document),
    searchedFields: Object.fromEntries(FIELDS.map(({ name }, at) => [name, texts[at]?.trim() ?? ''])),
  };
}
