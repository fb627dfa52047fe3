import { timeSchema } from '@toolway/access';
import { VersionEntity } from '@toolway/catalog';
import { cursorOf, queryText, readCursor, type Page } from '@toolway/rest';
import { ServerEntity } from '@toolway/servers';
import type { EntityManager } from 'typeorm';
import { z } from 'zod';
import type { VersionsQuery } from './version.schema.ts';

const ORDERS = {
  seenAt: { column: 'version.seen_at', given: ':value', schema: timeSchema },
  name: { column: 'lower(version.name)', given: 'lower(:value)', schema: queryText },
};
const IS_WAITING = "(version.state = 'pending' AND version.is_current AND server.review <> 'accept')";

/** Paged by the database, since each server may have tens of thousands. */
export async function pageOfVersions(
  manager: EntityManager,
  serverId: string | undefined,
  { kind, name, state, waiting, q, sort, cursor, limit }: VersionsQuery,
): Promise<Page<VersionEntity>> {
  const field = sort.endsWith('name') ? 'name' : 'seenAt';
  const { column, given, schema } = ORDERS[field];
  const [direction, beyond] = sort.startsWith('-') ? (['DESC', '<'] as const) : (['ASC', '>'] as const);
  const filters = Object.entries({ serverId, kind, name, state }).filter(([, value]) => value !== undefined);
  const rows = manager
    .createQueryBuilder(VersionEntity, 'version')
    .innerJoin(ServerEntity, 'server', 'server.id = version.server_id')
    .where(Object.fromEntries(filters));
  if (waiting !== undefined) rows.andWhere(`${IS_WAITING} = :waiting`, { waiting });
  if (q) rows.andWhere("strpos(lower(server.name || ' ' || version.name), lower(:q)) > 0", { q });
  const total = await rows.getCount();

  if (cursor) {
    const [, value, id, print] = readCursor(cursor, z.tuple([z.literal(sort), schema, z.guid(), queryText]));
    rows.andWhere(`(${column}, version.server_id, version.print) ${beyond} (${given}, :id, :print)`, {
      value,
      id,
      print,
    });
  }
  const found = await rows
    .orderBy({ [column]: direction, 'version.server_id': direction, 'version.print': direction })
    .limit(limit + 1)
    .getMany();
  const last = found.length > limit ? found[limit - 1] : undefined;
  const nextCursor = last ? cursorOf([sort, last[field], last.serverId, last.print]) : null;
  return { items: found.slice(0, limit), nextCursor, total };
}
