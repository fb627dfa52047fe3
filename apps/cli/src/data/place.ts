import { Environment } from '@toolway/environment';
import { usageError } from '../failure.ts';
import { remoteUrl, type HubOptions } from '../hub/connect.ts';
import { HubClient } from '../hub/hub-client.ts';
import { localHubs, silence, type LocalHub } from '../hub/local-hubs.ts';

export interface DataOptions extends HubOptions {
  config?: string;
  json?: true;
}

/** That which `toolway start` would have. */
export function environmentFor(options: DataOptions): Environment {
  if (remoteUrl(options) !== undefined) {
    throw usageError(
      "This works only on the hub's machine, or with its DATABASE_URL. Leave out --url and TOOLWAY_URL, or give --data-dir.",
    );
  }
  return new Environment({ config: options.config, dataDir: options.dataDir }, process.env);
}

/** A hub of the data directory, if one runs. It knows its database and its keys better than this shell does. */
export async function runningHub({ dataDir }: Environment): Promise<(LocalHub & { client: HubClient }) | undefined> {
  const hubs = await localHubs(dataDir);
  const hub = hubs.find((one) => one.process) ?? hubs[0];
  if (!hub) return undefined;
  if (!hub.process) throw silence(hub);
  return { ...hub, client: new HubClient(hub.record, hub.process.url) };
}
