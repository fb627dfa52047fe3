import { existsSync } from 'node:fs';
import { mkdir, mkdtemp, rename, rm } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { createCluster, ENGINE_VERSION } from '../../libs/database/src/embedded/cluster.ts';

/** An empty embedded cluster that tests copy, as creating one takes seconds. */
export const EMPTY_CLUSTER = fileURLToPath(
  new URL(`../../node_modules/.cache/toolway/cluster-${ENGINE_VERSION}`, import.meta.url),
);

export default async function prepareEmptyCluster() {
  if (existsSync(EMPTY_CLUSTER)) return;
  await mkdir(dirname(EMPTY_CLUSTER), { recursive: true });
  const scratch = await mkdtemp(`${EMPTY_CLUSTER}-`);
  try {
    await createCluster(join(scratch, 'cluster'));
    await rename(join(scratch, 'cluster'), EMPTY_CLUSTER);
  } catch (error) {
    // Another run of Jest may have got there first.
    if (!existsSync(EMPTY_CLUSTER)) throw error;
  } finally {
    await rm(scratch, { recursive: true, force: true });
  }
}
