import { STATUS_CODES } from 'node:http';
import { Injectable } from '@nestjs/common';
import { HubError } from '@toolway/access';
import { describeError, OutboundHttp, readResponse, VERSION } from '@toolway/environment';
import { SettingsService } from '@toolway/settings';
import type { z } from 'zod';
import { firstFault, listSchema, responseSchema, type Published } from './server-json.ts';

const MAX_BYTES = 8 * 2 ** 20;
const TIMEOUT_MS = 20_000;
const CHECK_ADDRESS = 'Check the setting registry.url.';

export interface Listing {
  readonly entries: Published[];
  readonly problems: string[];
  readonly nextCursor: string | undefined;
}

type Query = Record<string, string | undefined>;

function listingOf({ servers, metadata }: z.output<typeof listSchema>): Listing {
  const read = (servers ?? []).map((one) => responseSchema.safeParse(one));
  return {
    entries: read.flatMap(({ data }) => data ?? []),
    problems: read.flatMap(({ error }, at) => (error ? `Entry ${at + 1} is left out: ${firstFault(error)}.` : [])),
    nextCursor: metadata?.nextCursor || undefined,
  };
}

function remedyFor(status: number, location: unknown): string {
  if (status === 401 || status === 403) return 'Check the setting registry.token.';
  if (typeof location === 'string') return `It points to ${location.replace(/\?.*/s, '')}. ${CHECK_ADDRESS}`;
  return status === 404 ? CHECK_ADDRESS : status === 429 || status >= 500 ? 'Try again later.' : 'Start a new search.';
}

/** Reads version 0.1 of the MCP Registry's API. */
@Injectable()
export class RegistryClient {
  constructor(
    private readonly http: OutboundHttp,
    private readonly settings: SettingsService,
  ) {}

  /** The latest version of each server whose name holds `search`. */
  async list(search: string | undefined, cursor: string | undefined, limit: number): Promise<Listing> {
    return listingOf(await this.get(listSchema, [], { version: 'latest', limit: String(limit), search, cursor }));
  }

  entry(name: string, version: string): Promise<Published> {
    const what = version === 'latest' ? `"${name}"` : `version ${version} of "${name}"`;
    return this.get(responseSchema, [name, 'versions', version], {}, `The registry has no ${what}.`);
  }

  /** Newest first. */
  async versions(name: string): Promise<Published[]> {
    return listingOf(await this.get(listSchema, [name, 'versions'], {})).entries;
  }

  private async get<Body>(schema: z.ZodType<Body>, path: string[], query: Query, ifAbsent?: string): Promise<Body> {
    const { 'registry.url': address, 'registry.token': token } = this.settings.current;
    if (!address) throw new HubError('wrong_state', 'No registry is set. Name one in the setting registry.url.');
    const url = new URL(address);
    const root = url.pathname.replace(/(\/v0(\.1)?(\/servers)?)?\/?$/, '');
    url.pathname = [root, 'v0.1', 'servers', ...path.map(encodeURIComponent)].join('/');
    for (const [name, value] of Object.entries(query)) if (value) url.searchParams.set(name, value);

    const failed = (what: string, remedy: string) =>
      new HubError('registry_failed', `The registry at ${url.host} ${what.replace(/\.$/, '')}. ${remedy}`);
    const signal = AbortSignal.timeout(TIMEOUT_MS);
    const headers = {
      accept: 'application/json',
      'user-agent': `toolway/${VERSION}`,
      ...(token && { authorization: `Bearer ${token}` }),
    };
    const [{ statusCode: status, headers: answered }, bytes] = await this.http
      .request(url, { method: 'GET', headers, signal })
      .then(async (response) => [response, await readResponse(response, MAX_BYTES)] as const)
      .catch((error: unknown) => {
        const cause = signal.aborted ? `no answer in ${TIMEOUT_MS / 1000} s` : describeError(error);
        throw failed(`cannot be reached: ${cause}`, 'Check the setting registry.url, and any proxy.');
      });
    if (status === 404 && ifAbsent) throw new HubError('not_found', ifAbsent);
    if (status !== 200)
      throw failed(`has answered HTTP ${status} ${STATUS_CODES[status] ?? ''}`, remedyFor(status, answered.location));
    if (!bytes) throw failed('has answered with over 8 MiB', 'Ask for fewer entries.');

    const json: unknown = await new Response(bytes).json().catch(() => {
      throw failed('has not answered with JSON', CHECK_ADDRESS);
    });
    const { data, error } = schema.safeParse(json);
    if (error) throw failed(`has answered in another format (${firstFault(error)})`, CHECK_ADDRESS);
    return data;
  }
}
