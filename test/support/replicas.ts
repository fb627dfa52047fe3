import { Replicas } from '@toolway/replicas';
import { startApiHub } from './api.ts';
import { until } from './upstreams.ts';

export const SECRET_KEY = '5e'.repeat(32);

/** Hubs in this process that start together on one database, and know of each other. */
export async function startReplicas(storage, names: string[], { variables = {}, ...options } = {}) {
  const hubs = await Promise.all(
    names.map((name) =>
      startApiHub({
        ...options,
        storage,
        isReplica: true,
        variables: { TOOLWAY_REPLICA_NAME: name, TOOLWAY_SECRET_KEY: SECRET_KEY, ...variables },
      }),
    ),
  );
  await until(() => hubs.every((hub) => hub.app.get(Replicas).others.length >= names.length - 1));
  return hubs;
}
