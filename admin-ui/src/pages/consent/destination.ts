export interface Destination {
  /** Any program on the user's machine can listen on `loopback`, or claim a `scheme`. */
  kind: 'web' | 'loopback' | 'scheme';
  name: string;
}

const LOOPBACK = /^((.+\.)?localhost\.?|127(\.\d+){3}|\[::1\])$/;

/** Where a client's redirect address leads. A host is in Punycode, so that no letter passes for another. */
export function destinationOf(redirectUri: string): Destination {
  const { protocol, host, hostname } = new URL(redirectUri);
  if (protocol !== 'http:' && protocol !== 'https:') return { kind: 'scheme', name: protocol };
  return { kind: LOOPBACK.test(hostname) ? 'loopback' : 'web', name: host };
}
