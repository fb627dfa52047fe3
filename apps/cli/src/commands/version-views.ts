import type { ShownVersion, VersionDetail } from '@toolway/admin-api';
import type { Cell, Columns } from '../output/table.ts';
import { paint, printable, printableLine, type Style } from '../output/terminal.ts';
import { timeText, yesOrNo } from '../output/words.ts';

type Parts = VersionDetail['differences'][number]['parts'];
type Paint = (style: Style, text: string) => string;

const HINTS: Record<ShownVersion['hints'][number]['kind'], string> = {
  invisible: 'invisible characters',
  'addresses-model': 'speaks to the model',
  'names-tool': "names another server's tool",
  imitates: "imitates another tool's name",
};
const SIDES = {
  removed: { sign: '-', style: 'red', open: '[-', close: '-]' },
  added: { sign: '+', style: 'green', open: '{+', close: '+}' },
} as const;

const subjectOf = ({ kind, name }: ShownVersion): string =>
  kind === 'introduction' ? 'introduction' : `${kind.slice(0, -1)} ${name}`;

const stateText = ({ state, isHeld, isCurrent }: ShownVersion): string =>
  isHeld && isCurrent ? `${state}, held` : state;
const stateCell = (version: ShownVersion): Cell => ({
  text: stateText(version),
  style: version.isHeld && version.isCurrent ? 'yellow' : undefined,
});

export const WAITING_COLUMNS: Columns<ShownVersion> = {
  server: ({ server }) => server,
  what: subjectOf,
  change: ({ isNew }) => (isNew ? 'new' : 'changed'),
  state: stateCell,
  seen: ({ seenAt }) => timeText(seenAt),
  hints: ({ hints }) => [...new Set(hints.map(({ kind }) => HINTS[kind]))].join(', '),
};

export const HISTORY_COLUMNS: Columns<ShownVersion> = {
  id: ({ id }) => id,
  seen: ({ seenAt }) => timeText(seenAt),
  state: stateCell,
  current: ({ isCurrent }) => yesOrNo(isCurrent),
  'decided by': ({ decidedBy }) => decidedBy ?? '',
  what: subjectOf,
};

/** Each line starts with the side's sign, so no text of a server can pass for the other side, or for a heading. */
function sideOf(parts: Parts, side: keyof typeof SIDES, painted: Paint): string[] {
  const { sign, style, open, close } = SIDES[side];
  const shown = parts.filter(({ change }) => change === 'same' || change === side);
  const isPartly = shown.some(({ change }) => change === 'same');
  const text = shown.map(({ change, text }) => {
    if (change === 'same') return printable(text);
    const lines = printable(isPartly ? open + text + close : text).split('\n');
    return lines.map((line) => painted(style, line)).join('\n');
  });
  return shown.length === 0
    ? []
    : text
        .join('')
        .split('\n')
        .map((line) => `    ${painted(style, sign)} ${line}`);
}

/** A version with its hints, and what it changes. It is printable, and has colours only if it is for stdout. */
export function renderVersion(version: VersionDetail, { isResult = true } = {}): string {
  const painted: Paint = isResult ? paint : (_, text) => text;
  const { id, server, isNew, isCurrent, seenAt, decidedBy, hints, differences } = version;
  const standing = [isNew ? 'new' : 'changed', stateText(version), ...(isCurrent ? [] : ['no longer offered'])];
  return [
    painted('bold', printableLine(`${server}: ${subjectOf(version)} (${standing.join(', ')})`)),
    printableLine(`  Version ${id}, seen ${timeText(seenAt)}${decidedBy ? `, decided by ${decidedBy}` : ''}`),
    ...hints.map(({ kind, field, detail }) =>
      painted('yellow', printableLine(`  Hint: ${HINTS[kind]}, in ${field}: ${detail}`)),
    ),
    ...differences.flatMap(({ field, parts }) => [
      `  ${printableLine(field)}:`,
      ...sideOf(parts, 'removed', painted),
      ...sideOf(parts, 'added', painted),
    ]),
  ].join('\n');
}
