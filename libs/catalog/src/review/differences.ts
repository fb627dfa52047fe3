import { parseJson, type JsonObject, type JsonText } from '@toolway/protocol';
import { diffWordsWithSpace } from 'diff';
import { fieldsIn, visible } from './fields.ts';
import { repeatsKey } from './wording.ts';

/** Beyond it, a text is shown as removed and added whole. The search for a shorter way takes its square. */
const MAX_EDITS = 300;
const MAX_DIFFED_FIELDS = 100;

export interface Difference {
  readonly field: string;
  readonly parts: { change: 'same' | 'added' | 'removed'; text: string }[];
}

function fieldsOf(text: JsonText | undefined): Map<string, string> {
  if (text === undefined) return new Map();
  const value = parseJson(text) as JsonObject;
  return repeatsKey({ text, value }) ? fieldsIn(value).set('(source text)', text) : fieldsIn(value);
}

/** The fields in which two wordings differ, word by word, with nothing left invisible. */
export function differencesOf(before: JsonText | undefined, after: JsonText): Difference[] {
  const [was, is] = [fieldsOf(before), fieldsOf(after)];
  const changed = [...new Set([...is.keys(), ...was.keys()])].filter((field) => was.get(field) !== is.get(field));
  return changed.map((field, at) => {
    const [from, to] = [visible(was.get(field) ?? ''), visible(is.get(field) ?? '')];
    const words = at < MAX_DIFFED_FIELDS ? diffWordsWithSpace(from, to, { maxEditLength: MAX_EDITS }) : undefined;
    const parts: Difference['parts'] = words?.map(({ added, removed, value }) => ({
      change: added ? 'added' : removed ? 'removed' : 'same',
      text: value,
    })) ?? [
      { change: 'removed', text: from },
      { change: 'added', text: to },
    ];
    return { field: visible(field), parts: parts.filter(({ text }) => text !== '') };
  });
}
