import { elementsOf, isJsonObject, membersOf, objectOf, RpcCode, RpcError, type JsonText } from '@toolway/protocol';
import type { Upstream } from './upstream.ts';

const MAX_PROBLEMS = 1000;
const MAX_PAGES = 10_000;
const MAX_TOTAL_LENGTH = 64 * 2 ** 20;

/** In the `_meta` of a list of the hub's own making: what it has had to leave out. */
export const PROBLEMS_KEY = 'dev.toolway/problems';

export interface WholeList {
  items: JsonText[];
  warnings: string[];
  /** The shortest of its pages. The legacy era has none. */
  ttlMs: number | undefined;
  /** The `_meta` of its first page. */
  meta: JsonText | undefined;
}

/**
 * Reads every page of a list within `timeoutMs`. Each item comes once, as source text.
 * An error reply rejects with an `RpcError` that has the server's code.
 */
export async function listAll(upstream: Upstream, method: string, key: string, timeoutMs: number): Promise<WholeList> {
  const deadline = performance.now() + timeoutMs;
  const describeTimeout = (): string => `The server did not finish ${method} within ${timeoutMs} ms.`;
  const isModern = upstream.eraFor() === 'modern';
  const items = new Set<JsonText>();
  const asked = new Set<JsonText>();
  let ttlMs: number | undefined;
  let meta: JsonText | undefined;
  let problems: string[] = [];
  const finish = (...warnings: string[]): WholeList => ({
    items: [...items],
    warnings: [...warnings, ...problems],
    ttlMs,
    meta,
  });

  for (let params = '{}', length = 0; ;) {
    asked.add(params);
    const left = deadline - performance.now();
    if (left <= 0) throw new RpcError(RpcCode.TimedOut, describeTimeout());
    const { kind, value, text } = await upstream.request(method, params, { timeoutMs: left, describeTimeout });
    if (kind === 'error') {
      const code = typeof value.code === 'number' ? value.code : RpcCode.InternalError;
      const said = typeof value.message === 'string' ? value.message : text;
      throw new RpcError(code, `The server refused ${method}: ${upstream.mask(said)}`);
    }
    const members = membersOf(text);
    if (asked.size === 1 && isJsonObject(value._meta)) {
      meta = members.get('_meta');
      problems = [value._meta[PROBLEMS_KEY] ?? []]
        .flat()
        .slice(0, MAX_PROBLEMS)
        .filter((problem) => typeof problem === 'string')
        .map(upstream.mask);
    }
    if (isModern) {
      // A missing or negative one counts as 0 (the spec's "Caching").
      ttlMs = Math.min(
        ttlMs ?? Number.MAX_SAFE_INTEGER,
        typeof value.ttlMs === 'number' ? Math.max(Math.floor(value.ttlMs), 0) : 0,
      );
    }
    // Servers written in Go give null for an empty list.
    if (value[key] !== null) {
      if (!Array.isArray(value[key])) {
        throw new RpcError(RpcCode.InternalError, `The server's reply to ${method} has no list named "${key}".`);
      }
      for (const item of elementsOf(members.get(key) ?? '[]')) items.add(item);
    }

    // Many legacy servers end with an empty cursor, which the modern era's "Pagination" says to follow.
    if (value.nextCursor == null || (value.nextCursor === '' && !isModern)) return finish();
    params = objectOf([['cursor', members.get('nextCursor')]]);
    length += text.length;
    if (asked.has(params)) return finish(`The server repeated a cursor of ${method}, so the list may be incomplete.`);
    if (asked.size >= MAX_PAGES) return finish(`Only the first ${MAX_PAGES} pages of ${method} were read.`);
    if (length > MAX_TOTAL_LENGTH) {
      return finish(`Only the first ${MAX_TOTAL_LENGTH / 2 ** 20} MiB of ${method} were read.`);
    }
  }
}
