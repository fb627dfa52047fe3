import { addAbortListener } from 'node:events';
import { Injectable } from '@nestjs/common';
import { describeError, OutboundHttp, readResponse, VERSION, type OutboundResponse } from '@toolway/environment';
import { AddressGuard } from './address-guard.ts';

const MAX_BYTES = 512 * 1024;
const MAX_REDIRECTS = 3;
const TIMEOUT_MS = 10_000;

/** What the OAuth libraries give to `fetch`. */
interface Init {
  readonly method?: string | undefined;
  readonly headers?: ConstructorParameters<typeof Headers>[0];
  readonly body?: unknown;
  /** Unless it is `error`, redirects within the origin are followed. */
  readonly redirect?: RequestInit['redirect'];
  readonly signal?: AbortSignal | null | undefined;
}

export type Fetch = (address: string | URL | Request, init?: Init) => Promise<Response>;

/** The SDK takes any other error for a missing document, and looks elsewhere. */
class FetchError extends TypeError {}

async function responseOf(response: OutboundResponse): Promise<Response> {
  const { statusCode: status, headers } = response;
  const bytes = await readResponse(response, MAX_BYTES);
  if (!bytes) throw new Error(`the answer is over ${MAX_BYTES} bytes`);
  const pairs = Object.entries(headers).map(([name, value]): [string, string] => [name, String(value)]);
  return new Response(bytes.length > 0 ? bytes : null, { status, headers: pairs });
}

/** A signal alone stops neither the look-up of a name nor the making of a connection. */
function untilAborted<T>(work: Promise<T>, signal: AbortSignal): Promise<T> {
  return new Promise((resolve, reject) => {
    const listening = addAbortListener(signal, () => reject(new Error('aborted')));
    work.then(resolve, reject).finally(() => listening[Symbol.dispose]());
  });
}

/** `fetch` for the OAuth libraries, with limits on size, time, redirects and where it goes. */
@Injectable()
export class BoundedFetch {
  constructor(
    private readonly http: OutboundHttp,
    private readonly guard: AddressGuard,
  ) {}

  /** The origins of `trusted` are an admin's choice, and may be private. */
  trusting(...trusted: (string | undefined)[]): Fetch {
    const origins = trusted.map((address) => URL.parse(address ?? '')?.origin);
    return async (address, init = {}) => {
      const url = new URL(address instanceof Request ? address.url : address);
      const signal = AbortSignal.any([AbortSignal.timeout(TIMEOUT_MS), ...(init.signal ? [init.signal] : [])]);
      try {
        return await untilAborted(this.follow(url, init, signal, origins), signal);
      } catch (cause) {
        const reason = signal.aborted ? 'no answer in time' : describeError(cause);
        throw new FetchError(`Cannot fetch ${url.origin}${url.pathname}: ${reason}.`);
      }
    };
  }

  private async follow(first: URL, init: Init, signal: AbortSignal, trusted: unknown[]): Promise<Response> {
    const method = init.method === 'POST' ? 'POST' : 'GET';
    const given = new Request(first, { method, headers: init.headers, body: init.body as string | undefined });
    const headers = { ...Object.fromEntries(given.headers), 'user-agent': `toolway/${VERSION}` };
    const body = method === 'POST' ? await given.text() : undefined;
    for (let url = first, redirects = 0; redirects <= MAX_REDIRECTS; redirects++) {
      if (!/^https?:$/.test(url.protocol)) throw new Error('it is not a web address');
      const addresses = trusted.includes(url.origin) ? undefined : await this.guard.addressesOf(url);
      const response = await responseOf(await this.http.request(url, { method, headers, body, signal, addresses }));
      const location = response.status >= 300 && response.status < 400 && response.headers.get('location');
      if (!location) return response;
      if (init.redirect === 'error') throw new Error('it redirects');
      url = new URL(location, url);
      // Another origin would be sent the credentials, or speak in this one's name.
      if (url.origin !== first.origin || method === 'POST') throw new Error(`it redirects to ${url.origin}`);
    }
    throw new Error(`it redirects more than ${MAX_REDIRECTS} times`);
  }
}
