/** Each key and value of a definition, by its path with dots. An empty list or object counts as a value. */
export function fieldsIn(value: unknown, path = '', fields = new Map<string, string>()): Map<string, string> {
  const members = typeof value === 'object' && value !== null ? Object.entries(value) : [];
  if (members.length === 0) return fields.set(path, typeof value === 'string' ? value : JSON.stringify(value));
  // A key with a dot in it must not pass for a path, and so hide the field that has that path.
  for (const [key, member] of members)
    fieldsIn(member, `${path && `${path}.`}${/^[^."]+$/.test(key) ? key : JSON.stringify(key)}`, fields);
  return fields;
}

/** Joiners and selectors belong to emoji, and to the spelling of some scripts. */
const NATURAL =
  /(?<=\p{Emoji}|[\p{sc=Arabic}\p{sc=Devanagari}\p{sc=Malayalam}\p{sc=Sinhala}])(?:\uFE0F\u200D?|[\u200C\u200D])/u;
const INVISIBLE = new RegExp(
  `${NATURAL.source}|((?![\\t\\n\\r])[\\p{Cc}\\p{Cf}\\p{Co}\\p{Cs}\\p{Default_Ignorable_Code_Point}])`,
  'gu',
);

/** With each character that a reader would not see written as its code point. */
export const visible = (text: string): string =>
  text.replace(INVISIBLE, (found, hidden: string | undefined) =>
    hidden === undefined ? found : `⟨U+${(hidden.codePointAt(0) ?? 0).toString(16).toUpperCase().padStart(4, '0')}⟩`,
  );
