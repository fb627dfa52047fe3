import { createPrivateKey, type JsonWebKey } from 'node:crypto';

/** What comes before an Ed25519 seed in PKCS #8 (RFC 8410). */
const ED25519_PREFIX = Buffer.from('302e020100300506032b657004220420', 'hex');

/** OpenID's metadata must name a public key, although the hub signs no ID token with it. */
export const signingKeyFrom = (seed: Buffer): JsonWebKey =>
  createPrivateKey({ key: Buffer.concat([ED25519_PREFIX, seed]), format: 'der', type: 'pkcs8' }).export({
    format: 'jwk',
  });
