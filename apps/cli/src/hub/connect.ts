import { usageError } from '../failure.ts';
import { dataDirOf } from './data-directory.ts';
import { HubClient } from './hub-client.ts';
import { localHub, silence } from './local-hubs.ts';

export interface HubOptions {
  dataDir?: string;
  url?: string;
  token?: string;
}

/** The hub elsewhere that is meant, if one is. A flag beats a variable. */
export function remoteUrl({ dataDir, url }: HubOptions): string | undefined {
  if (url !== undefined && dataDir !== undefined) throw usageError('Give --url or --data-dir, not both.');
  const given = url ?? (dataDir === undefined ? process.env.TOOLWAY_URL || undefined : undefined);
  if (given === undefined) return undefined;
  const parsed = URL.parse(given);
  if (parsed && /^https?:$/.test(parsed.protocol)) return parsed.origin + parsed.pathname.replace(/\/+$/, '');
  throw usageError(
    `${url === undefined ? 'TOOLWAY_URL' : '--url'} must be an address such as https://hub.example.com.`,
  );
}

/** A token or key as it goes into a header. */
export function credential(given: string | undefined, variable: string): string | undefined {
  const text = (given ?? process.env[variable])?.trim();
  if (given !== undefined && !text) throw usageError('The token or key that was given is empty.');
  if (text && !/^[ -~]+$/.test(text)) throw usageError('The token or key has characters that none has. Copy it again.');
  return text || undefined;
}

export async function connect(options: HubOptions): Promise<HubClient> {
  const url = remoteUrl(options);
  if (url !== undefined) return new HubClient({ url }, url, credential(options.token, 'TOOLWAY_TOKEN'));
  if (options.token !== undefined) throw usageError('--token goes with --url. On its own machine, a hub needs none.');
  const hub = await localHub(dataDirOf(options.dataDir));
  if (!hub.process) throw silence(hub);
  return new HubClient(hub.record, hub.process.url);
}
