import { BlockList, isIP } from 'node:net';
import type { FastifyRequest } from 'fastify';
import { LRUCache } from 'lru-cache';

const LOOPBACK = new BlockList();
LOOPBACK.addSubnet('127.0.0.0', 8);
LOOPBACK.addAddress('::1', 'ipv6');

const FORWARDING_HEADERS = [
  'forwarded',
  'via',
  'x-forwarded-for',
  'x-forwarded-host',
  'x-forwarded-proto',
  'x-real-ip',
];

const verdicts = new LRUCache<string, boolean>({
  max: 256,
  memoMethod(host) {
    const address = host.replace(/^\[(.*)]$/, '$1').toLowerCase();
    const family = isIP(address);
    if (family) return LOOPBACK.check(address, family === 6 ? 'ipv6' : 'ipv4');
    return address === 'localhost' || address.endsWith('.localhost');
  },
});

/** Whether a host name or address means this machine. */
export const isLoopback = (host: string): boolean => verdicts.memo(host);

/** Whether a request comes from this machine itself, and not through a proxy that runs on it. */
export function isLocalRequest({ socket, hostname, headers }: FastifyRequest): boolean {
  return (
    isLoopback(socket.remoteAddress ?? '') &&
    isLoopback(hostname) &&
    !FORWARDING_HEADERS.some((name) => name in headers)
  );
}
