import type { Page } from '@toolway/rest';
import { CommandError, EXIT } from '../failure.ts';
import { causeOf, noHubAt, parsedOrNothing, refusalOf, rpcErrorIn } from './refusal.ts';
import { readText, send, type Address, type Incoming, type Outgoing } from './send.ts';

/** Beyond the longest wait that a route takes. */
const ANSWER_MS = 120_000;
const PAGE_SIZE = 1000;

export type Query = Record<string, string | number | boolean | undefined>;

export interface Call {
  query?: Query;
  body?: object | undefined;
  headers?: Record<string, string>;
  patienceMs?: number;
}

/** The path of an item, whose name may hold any character. */
export const pathOf = (collection: string, name: string, ...rest: string[]): string =>
  [collection, encodeURIComponent(checked(name)), ...rest].join('/');

/** A URL would read these as the collection itself, or its parent. */
function checked(name: string): string {
  if (/^\.{0,2}$/.test(name)) throw new CommandError(`Nothing can be called "${name}".`, EXIT.usage);
  return name;
}

export function apiPath(path: string, query: Query = {}): string {
  const stated = Object.entries(query).flatMap(([name, value]) =>
    value === undefined ? [] : `${name}=${encodeURIComponent(value)}`,
  );
  return `/api/v1/${path}${stated.length > 0 ? '?' : ''}${stated.join('&')}`;
}

/** The REST API of one hub. Whatever fails, fails with a `CommandError`. */
export class HubClient {
  constructor(
    readonly address: Address,
    /** Where the network reaches it. */
    readonly url: string,
    private readonly token?: string,
  ) {}

  get isLocal(): boolean {
    return 'socket' in this.address;
  }

  get<Result>(path: string, query?: Query): Promise<Result> {
    return this.call('GET', path, { query });
  }

  /** Of every page. */
  async list<Item>(path: string, query?: Query): Promise<Item[]> {
    const items: Item[] = [];
    let cursor: string | undefined;
    do {
      const page: Page<Item> = await this.get(path, { ...query, limit: PAGE_SIZE, cursor });
      items.push(...page.items);
      cursor = page.nextCursor ?? undefined;
    } while (cursor);
    return items;
  }

  async call<Result = undefined>(method: string, path: string, call: Call = {}): Promise<Result> {
    const { query, body, headers, patienceMs = ANSWER_MS } = call;
    const signal = AbortSignal.timeout(patienceMs);
    const text = await this.text({ method, path: apiPath(path, query), headers, body: JSON.stringify(body), signal });
    const result = parsedOrNothing(text);
    if (text && result === undefined) throw noHubAt(this.url, 'the answer is not JSON');
    return result as Result;
  }

  async text(outgoing: Outgoing): Promise<string> {
    return readText(await this.open(outgoing)).catch((error: unknown) => {
      throw this.failureOf(error, outgoing);
    });
  }

  /** A response of success, whose body is still to be read. */
  async open(outgoing: Outgoing): Promise<Incoming> {
    const headers = {
      ...(this.token && { authorization: `Bearer ${this.token}` }),
      ...(outgoing.body !== undefined && { 'content-type': 'application/json' }),
      ...outgoing.headers,
    };
    try {
      const response = await send(this.address, { ...outgoing, headers });
      if (response.status < 300) return response;
      const text = await readText(response);
      if (outgoing.path.startsWith('/api/') && rpcErrorIn(text))
        throw noHubAt(this.url, 'that is an address for MCP clients; leave out /mcp and what follows');
      throw refusalOf(response, text, this.url);
    } catch (error) {
      throw this.failureOf(error, outgoing);
    }
  }

  private failureOf(error: unknown, { signal }: Outgoing): CommandError {
    if (error instanceof CommandError) return error;
    if (signal?.aborted) return noHubAt(this.url, 'it took too long');
    if (!this.isLocal) return noHubAt(this.url, causeOf(error));
    return new CommandError('The hub stopped before it had answered.', EXIT.noHub);
  }
}
