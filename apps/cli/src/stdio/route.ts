import { setTimeout as sleep } from 'node:timers/promises';
import { VIA_HEADER } from '@toolway/protocol';
import { CommandError, usageError } from '../failure.ts';
import { credential, remoteUrl, type HubOptions } from '../hub/connect.ts';
import { dataDirOf } from '../hub/data-directory.ts';
import { localHub } from '../hub/local-hubs.ts';
import { causeOf, noHubAt } from '../hub/refusal.ts';
import { isBusy, isRefusal, send, type Address, type Incoming, type Outgoing } from '../hub/send.ts';
import { endpointOf, type ModeOptions } from '../input/endpoint.ts';

export const RETRY_MS = 250;

export interface StdioOptions extends HubOptions, ModeOptions {
  key?: string;
  keyHeader?: string;
}

/** People paste an endpoint's whole address. */
function splitAddress(url: string): { base: string; endpoint: string | undefined } {
  const { origin, pathname } = new URL(url);
  const [, basePath, endpoint = ''] = /^(.*)\/mcp(?:\/(.*))?$/.exec(pathname) ?? [];
  if (basePath === undefined) return { base: url, endpoint: undefined };
  try {
    return { base: origin + basePath, endpoint: decodeURIComponent(endpoint) };
  } catch {
    throw usageError('The address has a "%" that encodes nothing.');
  }
}

/** The way to one endpoint of a hub. A local hub is looked for anew once it has gone, as a restart moves its socket. */
export class Route {
  /** For messages. */
  readonly label: string;
  private readonly path: string;
  private readonly headers: Record<string, string>;
  private readonly locate: () => Promise<Address>;
  private address: Address | undefined;

  constructor(options: StdioOptions, given: string | undefined) {
    const url = remoteUrl(options);
    const remote = url === undefined ? undefined : splitAddress(url);
    if (remote?.endpoint && given) throw usageError('The address names an endpoint already. Give only one.');
    const endpoint = endpointOf(given ?? remote?.endpoint, options);
    const dataDir = dataDirOf(options.dataDir);
    const key = credential(options.key, 'TOOLWAY_KEY');
    const keyHeader = (remote && options.keyHeader) ?? 'authorization';

    // Either would leave a client that was meant to be limited with all of a local hub's tools.
    if (options.token !== undefined) throw usageError('MCP takes a key and no API token. Give it in TOOLWAY_KEY.');
    if (!key && process.env.TOOLWAY_KEY !== undefined) throw usageError('TOOLWAY_KEY is set, but empty.');
    if (!/^[\w-]+$/.test(keyHeader)) throw usageError('--key-header must be the name of a header.');

    this.label = remote?.base ?? dataDir;
    this.path = ['/mcp', ...endpoint.split('/').filter(Boolean).map(encodeURIComponent)].join('/');
    this.headers = { accept: 'application/json, text/event-stream', ...(key && { [keyHeader]: `Bearer ${key}` }) };
    this.locate = async () => (remote ? { url: remote.base } : (await localHub(dataDir)).record);
  }

  /**
   * A hub sees that a server leads back to it by the hubs that the server's lists name, and they name them only to a
   * request with this header. On stdio it cannot send one itself.
   */
  speakForHub(): void {
    this.headers[VIA_HEADER] = 'stdio';
  }

  /** Waits up to `patienceMs` for a hub that is away. Only a request that never left is sent again. */
  async send(outgoing: Omit<Outgoing, 'path'>, patienceMs: number): Promise<Incoming> {
    const deadline = performance.now() + patienceMs;
    const type = outgoing.body === undefined ? undefined : { 'content-type': 'application/json' };
    const headers = { ...this.headers, ...type, ...outgoing.headers };
    for (;;) {
      try {
        return await send((this.address ??= await this.locate()), { ...outgoing, path: this.path, headers });
      } catch (error) {
        const isAway = error instanceof CommandError || isRefusal(error) || isBusy(error);
        if (isAway) this.address = undefined;
        if (!isAway || performance.now() >= deadline) {
          throw error instanceof CommandError ? error : noHubAt(this.label, causeOf(error));
        }
        await sleep(RETRY_MS, undefined, { signal: outgoing.signal });
      }
    }
  }
}
