import { describeError, readResponse, VERSION, type OutboundHttp } from '@toolway/environment';
import { queryOf, readService, written, type Service } from '@toolway/openapi';
import { isWebAddress, type OpenApiOptions, type RemoteConnection } from '@toolway/servers';
import { Failure } from '../failure.ts';
import { statusError, unreachable } from '../http-failures.ts';
import { MAX_REDIRECTS, redirectOf, type Remote } from '../remote.ts';
import { TransportError } from '../transport.ts';
import type { Strangers } from '../upstream.ts';

const MAX_BYTES = 64 * 2 ** 20;
const ACCEPT = 'application/json, application/yaml, */*;q=0.8';

const CHECK_SECURITY = 'Check "openapi.security" and "headers". They are sent only to the origin of the service.';

const unusable = (cause: string, remedy = 'Check "openapi".'): Failure =>
  new Failure('bad_description', `The OpenAPI description cannot be used: ${cause.replace(/\.$/, '')}.`, remedy);

/** The usual remedies name the fields of an MCP server, which are not those to mend here. */
function unfetched({ code, reason, remedy }: Failure): Failure {
  const own = remedy.replace('"url", and "type"', '"url"').replace('"url"', '"openapi.url"');
  return new Failure(code, reason, code === 'unauthorized' ? CHECK_SECURITY : own).after(
    'The OpenAPI description cannot be fetched.',
  );
}

/** Windows PowerShell saves a download as UTF-16, which its byte order mark gives away. */
function textOf(bytes: Uint8Array): string {
  const isMarked = (first: number, second: number): boolean => bytes[0] === first && bytes[1] === second;
  return new TextDecoder(isMarked(0xff, 0xfe) ? 'utf-16le' : isMarked(0xfe, 0xff) ? 'utf-16be' : 'utf-8').decode(bytes);
}

export interface Means {
  readonly http: OutboundHttp;
  readonly strangers: Strangers | undefined;
  /** Takes the definition's credentials out of a text. */
  hide(text: string): string;
  /** With those credentials. */
  remoteAt(url: string): Remote;
}

/** Credentials are sent only if it asks for them, and only where the service itself may be. */
async function download(
  first: URL,
  { url: base }: RemoteConnection,
  { url: given, security }: OpenApiOptions,
  means: Means,
  signal: AbortSignal,
) {
  const request = { method: 'GET', headers: { accept: ACCEPT, 'user-agent': `toolway/${VERSION}` }, signal } as const;
  const trusted = URL.parse(given ?? base)?.origin;
  for (let url = first, redirects = 0; redirects <= MAX_REDIRECTS; redirects++) {
    if (!isWebAddress(url.href)) throw new Error(`${url.href} is not a web address`);
    const addresses = url.origin === trusted ? undefined : await means.strangers?.addressesOf(url);
    let response = await means.http.request(url, { ...request, addresses }).catch((error: unknown) => {
      const failure = unreachable(error, url);
      throw failure ? unfetched(failure) : error;
    });
    if ([401, 403].includes(response.statusCode) && url.origin === (URL.parse(base)?.origin ?? trusted)) {
      await response.body.dump();
      const search = [url.search.slice(1), written(queryOf(security))].filter(Boolean).join('&');
      response = await means
        .remoteAt(url.href)
        .fetch(Object.assign(new URL(url), { search }), request)
        .catch((error: unknown) => {
          throw error instanceof TransportError && error.detail.code === 'unauthorized'
            ? unfetched(error.detail)
            : error;
        });
    }
    const bytes = await readResponse(response, MAX_BYTES);
    if (!bytes) throw unusable('it is over 64 MiB');
    const { statusCode: status } = response;
    if (status < 300) return { text: textOf(bytes), url: url.href };
    const target = redirectOf(response, url);
    if (!target) throw unfetched(statusError(status, '').detail);
    url = target;
  }
  throw unusable(`its address redirects more than ${MAX_REDIRECTS} times`);
}

/** A service's operations, and the address to which their paths are added. */
export async function describe(
  connection: RemoteConnection,
  options: OpenApiOptions,
  means: Means,
  signal: AbortSignal,
): Promise<{ service: Service; base: URL }> {
  const { url: given, schema, externalRefs, security } = options;
  try {
    const { text, url } =
      given === undefined
        ? { text: typeof schema === 'string' ? schema : JSON.stringify(schema), url: undefined }
        : await download(new URL(given), connection, options, means, signal);
    const sent = [...Object.keys(connection.headers), ...connection.passthroughHeaders];
    const service = await readService(
      { text, url, externalRefs, fixedHeaders: sent.map((name) => name.toLowerCase()) },
      async (address) => (await download(new URL(address), connection, options, means, signal)).text,
    );
    if (connection.url) return { service, base: new URL(connection.url) };
    const base = URL.parse(service.baseUrl, url);
    if (!base || !isWebAddress(base.href)) throw unusable('it names no address for the service', 'Put that in "url".');
    // A description that an admin has not written must not lead credentials away, or the hub into its own network.
    if (given !== undefined && base.origin !== new URL(given).origin) {
      if (sent.length > 0 || security || connection.oauth)
        throw unusable(
          `it would have the credentials sent to ${base.origin}`,
          `If that is right, set "url" to ${base.href}.`,
        );
      await means.strangers
        ?.addressesOf(base)
        .catch((error: unknown) =>
          Promise.reject(
            unusable(`it names ${base.origin}, and ${describeError(error)}`, 'If that is right, put it in "url".'),
          ),
        );
    }
    return { service, base };
  } catch (error) {
    if (error instanceof Failure || error instanceof TransportError) throw error;
    throw unusable(describeError(error).slice(0, 500));
  }
}
