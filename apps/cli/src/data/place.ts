import { Environment } from '@toolway/environment';
import { CommandError, usageError } from '../failure.ts';
import { remoteUrl, type HubOptions } from '../hub/connect.ts';
import { HubClient } from '../hub/hub-client.ts';
import { localHubs, silence, type LocalHub } from '../hub/local-hubs.ts';
import { launchOf } from '../launch/running-launch.ts';

export interface DataOptions extends HubOptions {
  config?: string;
  json?: true;
}

/** That which `toolway start` would have. */
export function environmentFor(options: DataOptions): Environment {
  if (remoteUrl(options) !== undefined) {
    throw usageError(
      "This works only on the hub's machine, or with its DATABASE_URL. Unset TOOLWAY_URL, or give --data-dir.",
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

/** As `runningHub`, for work that the hub is to do on its database, with the variables that it was started with. */
export async function hubToAsk(
  environment: Environment,
): Promise<{ client: HubClient; own?: Environment } | undefined> {
  const hub = await runningHub(environment);
  const launch = hub && (await launchOf(hub));
  if (!hub || !launch) return hub;
  const { dataDir, databaseUrl } = environment;
  const own = new Environment(launch.flags, launch.variables, launch.cwd);
  // Otherwise a backup of the wrong database would pass for a good one.
  if (databaseUrl && databaseUrl !== own.databaseUrl) {
    throw new CommandError(
      `The hub that runs on ${dataDir} does not have the DATABASE_URL of this shell. Unset that to work on the hub's database, or give another --data-dir to work on that of the URL.`,
    );
  }
  return { client: hub.client, own };
}
