import { setTimeout as sleep } from 'node:timers/promises';
import type { Secrets } from '@toolway/database';
import type { EntityManager } from 'typeorm';
import { OperationError } from '../errors.ts';
import { lastingTables, qualified, quoted, type Table } from '../tables.ts';

const HOLDS_TEXT = /^(text|character|json)/;
/** These keep each statement short, since the embedded database answers nobody else meanwhile. */
const PAGES_AT_ONCE = 64;
const ROWS_AT_ONCE = 100;
const MAX_PASSES = 10;
const PAUSE_MS = 500;

interface Tally {
  resealed: number;
  /** Rows that another transaction held or had moved. */
  eluded: number;
}

/** It waits for no lock, so that it can be part of no deadlock with the hub's own writes. */
async function resealRows(manager: EntityManager, table: Table, places: string[], secrets: Secrets): Promise<Tally> {
  const names = table.columns.map(({ name }) => quoted(name));
  const rows = await manager.query<{ place: string; texts: (string | null)[] }[]>(
    `SELECT ctid::text AS place, to_json(ARRAY[${names.map((name) => `${name}::text`).join()}]) AS texts
     FROM ONLY ${qualified(table.name)} WHERE ctid = ANY($1::tid[]) FOR UPDATE SKIP LOCKED`,
    [places],
  );
  const changed = rows.flatMap(({ place, texts }) => {
    const resealed = texts.map((text) => text && secrets.reseal(text));
    return resealed.some((text, at) => text !== texts[at]) ? [[place, ...resealed]] : [];
  });
  if (changed.length > 0) {
    const settings = table.columns.map(({ name, type }, at) => `${quoted(name)} = (given ->> ${at + 1})::${type}`);
    await manager.query(
      `UPDATE ONLY ${qualified(table.name)} SET ${settings.join()} FROM jsonb_array_elements($1) AS given
       WHERE ctid = ANY($2::tid[]) AND ctid = (given ->> 0)::tid`,
      [JSON.stringify(changed), places],
    );
  }
  return { resealed: changed.length, eluded: places.length - rows.length };
}

async function resealTable(manager: EntityManager, table: Table, secrets: Secrets, tally: Tally): Promise<void> {
  const [{ pages }] = await manager.query<[{ pages: number }]>(
    `SELECT (pg_relation_size($1::regclass) / current_setting('block_size')::int)::int AS pages`,
    [qualified(table.name)],
  );
  const patterns = secrets.retiredPrefixes.map((prefix) => `%${prefix}%`);
  const isSuspect = table.columns.map(({ name }) => `${quoted(name)}::text LIKE ANY($3::text[])`).join(' OR ');
  for (let page = 0; page < pages; page += PAGES_AT_ONCE) {
    const found = await manager.query<{ place: string }[]>(
      `SELECT ctid::text AS place FROM ONLY ${qualified(table.name)}
       WHERE ctid >= $1::tid AND ctid < $2::tid AND (${isSuspect})`,
      [`(${page},0)`, `(${page + PAGES_AT_ONCE},0)`, patterns],
    );
    for (let start = 0; start < found.length; start += ROWS_AT_ONCE) {
      const places = found.slice(start, start + ROWS_AT_ONCE).map(({ place }) => place);
      const work = (inside: EntityManager) => resealRows(inside, table, places, secrets);
      const { resealed, eluded } = await (manager.queryRunner ? work(manager) : manager.transaction(work));
      tally.resealed += resealed;
      tally.eluded += eluded;
    }
  }
}

/**
 * Seals anew whatever a retired key has sealed, in any text or JSON column of any table, until a pass finds nothing.
 * Hubs may write meanwhile. Resolves with the number of rows that it has changed.
 */
export async function resealAll(manager: EntityManager, secrets: Secrets): Promise<number> {
  if (secrets.retiredPrefixes.length === 0) return 0;
  const tables = (await lastingTables(manager))
    .map(({ name, columns }) => ({ name, columns: columns.filter(({ type }) => HOLDS_TEXT.test(type)) }))
    .filter(({ columns }) => columns.length > 0);
  let total = 0;
  for (let pass = 0; pass < MAX_PASSES; pass++) {
    const tally = { resealed: 0, eluded: 0 };
    for (const table of tables) await resealTable(manager, table, secrets, tally);
    total += tally.resealed;
    if (tally.resealed + tally.eluded === 0) return total;
    if (tally.eluded > 0) await sleep(PAUSE_MS);
  }
  throw new OperationError('Some rows stay locked, or are still being written with a retired key.');
}
