import {
  connectionOf,
  instancesOf,
  instanceTags,
  isRemote,
  type Connection,
  type Server,
  type Tags,
} from '@toolway/servers';
import { stampOf, type Credential } from '@toolway/oauth';

/** What one instance is to be. */
export interface Plan {
  readonly server: Server;
  readonly id: string;
  readonly displayName: string | undefined;
  readonly enabled: boolean;
  /** Its own, over the server's. */
  readonly tags: Tags;
  readonly connection: Connection;
  /** The hub's own, or that of the user whose copy this is. */
  readonly credential?: Credential | undefined;
  /** Equal for plans that one run can serve. It holds secrets. */
  readonly launch: string;
  /** Set for one that runs on demand. */
  readonly idleMs: number | undefined;
}

export const plansOf = (server: Server): Plan[] =>
  instancesOf(server).map((instance) => {
    const connection = connectionOf(server.connection, instance);
    return {
      server,
      id: instance.id,
      displayName: instance.displayName,
      enabled: server.enabled && instance.enabled,
      tags: instanceTags(server, instance),
      connection,
      launch: JSON.stringify([connection, server.perUser]),
      idleMs: server.startOnDemand ? server.idleTimeoutMs : undefined,
    };
  });

export const withCredential = (plan: Plan, credential: Credential | undefined): Plan =>
  credential ? { ...plan, credential, launch: plan.launch + stampOf(credential) } : plan;

/** For one client's own copy. Of a managed process, which has only the one port, that is a connection. */
export function isolatedPlan(plan: Plan, hasSession: boolean): Plan {
  const { connection, server } = plan;
  return {
    ...plan,
    connection: isRemote(connection) ? { ...connection, managedProcess: undefined } : connection,
    idleMs: hasSession ? plan.idleMs : server.idleTimeoutMs,
  };
}
