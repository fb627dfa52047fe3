import { HubError } from '@toolway/access';
import { explain, type BoundedFetch } from '@toolway/oauth';
import type { JWTVerifyGetKey } from 'jose';
import { JOSENotSupported, JWKSMultipleMatchingKeys, JWKSNoMatchingKey } from 'jose/errors';
import { createRemoteJWKSet, customFetch } from 'jose/jwks/remote';

/** How long a failure stands, so that tokens cannot make the hub flood an issuer that is down. */
const REST_MS = 2000;

const TOKEN_FAULTS = [JWKSNoMatchingKey, JWKSMultipleMatchingKeys, JOSENotSupported];

async function discover(issuer: string, fetches: BoundedFetch): Promise<JWTVerifyGetKey> {
  const { discoverAuthorizationServerMetadata } = await import('@modelcontextprotocol/client');
  const fetchFn = fetches.trusting(issuer);
  const metadata = await discoverAuthorizationServerMetadata(issuer, { fetchFn });
  if (typeof metadata?.jwks_uri !== 'string') throw new Error('it has no metadata with a "jwks_uri"');
  return createRemoteJWKSet(new URL(metadata.jwks_uri), { [customFetch]: fetchFn });
}

/** Finds the key for a token among those that an issuer publishes, which are read again every ten minutes. */
export function keysOf(issuer: string, fetches: BoundedFetch): JWTVerifyGetKey {
  let keys: Promise<JWTVerifyGetKey> | undefined;
  let failure: { error: HubError; until: number } | undefined;
  return async (header, token) => {
    if (failure && failure.until > performance.now()) throw failure.error;
    try {
      const find = await (keys ??= discover(issuer, fetches));
      return await find(header, token);
    } catch (cause) {
      if (TOKEN_FAULTS.some((fault) => cause instanceof fault)) throw cause;
      keys = undefined;
      const error = new HubError(
        'provider_failed',
        `The keys of the token's issuer cannot be read: ${explain(cause)}.`,
      );
      failure = { error, until: performance.now() + REST_MS };
      throw error;
    }
  };
}
