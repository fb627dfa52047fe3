import type { VersionDetail } from '../../api';

type Difference = VersionDetail['differences'][number];

const UNSEEN = /(?!\n)[\p{Cc}\p{Cf}\p{Co}\p{Default_Ignorable_Code_Point}]/gu;

/** JSON of the same value, in which each character that a reader would not see is an escape. */
export const escapedJson = (value: unknown): string =>
  JSON.stringify(value, undefined, 2).replace(UNSEEN, (found) =>
    found.replace(/[^]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`),
  );

/** The first `limit` characters of some differences, and how many are left. Each field counts as a line at least. */
export function beginningOf(differences: readonly Difference[], limit: number): { shown: Difference[]; rest: number } {
  const LINE = 80;
  const shown: Difference[] = [];
  let [room, rest] = [limit, 0];
  for (const { field, parts } of differences) {
    const kept: Difference['parts'] = [];
    if (room > 0) shown.push({ field, parts: kept });
    else rest += field.length;
    for (const { change, text } of parts) {
      const piece = text.slice(0, Math.max(room, 0));
      if (piece) kept.push({ change, text: piece });
      room -= piece.length;
      rest += text.length - piece.length;
    }
    room -= Math.max(field.length, LINE);
  }
  return { shown, rest };
}
