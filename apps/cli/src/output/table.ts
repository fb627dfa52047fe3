import measure from 'fast-string-truncated-width';
import { paint, printable, printableLine, printRendered, type Style } from './terminal.ts';

const GAP = '  ';
const MIN_LAST_WIDTH = 20;

export type Cell = string | number | { text: string; style: Style | undefined };

/** By its heading, what a column shows of an item. */
export type Columns<Item> = Record<string, (item: Item) => Cell>;

const partsOf = (cell: Cell): { text: string; style?: Style } =>
  typeof cell === 'object' ? cell : { text: String(cell) };

/** The patterns for other scripts take milliseconds to compile, which most runs can do without. */
const widthOf = (text: string): number => (/^[ -~]*$/.test(text) ? text.length : measure(text).width);

function shortened(text: string, limit: number): string {
  if (widthOf(text) <= limit) return text;
  return `${text.slice(0, measure(text, { limit, ellipsis: '…' }).index)}…`;
}

/** The last column is cut to `width`, so it is the place for descriptions. */
export function renderTable<Item>(items: readonly Item[], columns: Columns<Item>, width = Infinity): string {
  const headings = Object.keys(columns).map((text): Cell => ({ text: text.toUpperCase(), style: 'bold' }));
  const rows = [headings, ...items.map((item) => Object.values(columns).map((cellOf) => cellOf(item)))].map((row) =>
    row.map(partsOf).map(({ text, style }) => ({ text: printableLine(text), style })),
  );
  const widths = headings
    .slice(0, -1)
    .map((_, at) => rows.reduce((most, row) => Math.max(most, widthOf(row[at]?.text ?? '')), 0));
  const room = Math.max(
    widths.reduce((left, one) => left - one - GAP.length, width),
    MIN_LAST_WIDTH,
  );
  const render = ({ text, style }: { text: string; style: Style | undefined }, at: number): string => {
    const own = widths[at];
    return own === undefined
      ? paint(style, shortened(text, room))
      : paint(style, text) + ' '.repeat(own - widthOf(text));
  };
  return rows.map((row) => row.map(render).join(GAP).trimEnd()).join('\n');
}

export function printTable<Item>(items: readonly Item[], columns: Columns<Item>): void {
  printRendered(renderTable(items, columns, (process.stdout.isTTY && process.stdout.columns) || Infinity));
}

/** One item, with a line for each fact that it has. */
export function printFacts(facts: Record<string, Cell | undefined>): void {
  const stated = Object.entries(facts).flatMap(([label, cell]) =>
    cell === undefined || cell === '' ? [] : { label, ...partsOf(cell) },
  );
  const width = Math.max(...stated.map(({ label }) => label.length)) + GAP.length;
  for (const { label, text, style } of stated) {
    const value = printable(text).replaceAll('\n', `\n${' '.repeat(width)}`);
    printRendered(paint('bold', label) + ' '.repeat(width - label.length) + paint(style, value));
  }
}
