import { countOthers, LEASE_MS, replicasSeenLately, SCHEMA } from '@toolway/database';
import type { EntityManager } from 'typeorm';
import { OperationError } from '../errors.ts';

/** What uses another comes before it. */
const KINDS = ['view', 'materialized view', 'table', 'sequence', 'function', 'procedure', 'type'];

/** The vector extension may live in our schema, and is not ours. */
const OBJECTS = `
  SELECT type AS kind, identity FROM pg_depend AS own, pg_identify_object(classid, objid, 0)
  WHERE refclassid = 'pg_namespace'::regclass AND refobjid = '${SCHEMA}'::regnamespace AND type = ANY($1)
    AND NOT EXISTS (SELECT FROM pg_depend WHERE (classid, objid, deptype) = (own.classid, own.objid, 'e'))`;

/** A hub shows by its connections, and one that has just lost them by its last sign of life. */
async function refuseWhileInUse(manager: EntityManager): Promise<void> {
  const seen = await replicasSeenLately(manager);
  if (seen.length > 0) {
    throw new OperationError(
      `Hubs run on this database: ${seen.join(', ')}. Stop them all first. One that was killed counts for ${LEASE_MS / 1000} s more.`,
    );
  }
  if ((await countOthers(manager)) > 0) {
    throw new OperationError('Another hub or toolway command is connected to this database. Stop it first.');
  }
}

/**
 * Empties the schema, whichever release has filled it. The schema itself stays, since the role may be unable to make
 * it again. Nothing cascades, so a view of somebody else's stops the restore instead of vanishing.
 */
export async function makeRoom(manager: EntityManager, description: string, mayReplace: boolean): Promise<void> {
  await refuseWhileInUse(manager);
  const objects = await manager.query<{ kind: string; identity: string }[]>(OBJECTS, [KINDS]);
  if (objects.length > 0 && !mayReplace) {
    throw new OperationError(
      `The database (${description}) holds a hub's data already. To replace all of it, add --replace. To keep a copy, run \`toolway backup\` before that.`,
    );
  }
  for (const kind of KINDS) {
    const names = objects.flatMap((one) => (one.kind === kind ? one.identity : []));
    if (names.length > 0) await manager.query(`DROP ${kind} IF EXISTS ${names.join()}`);
  }
}
