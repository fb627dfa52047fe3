import { isLoopback } from '@toolway/auth';

const isOnLoopback = ({ hostname }: URL): boolean => isLoopback(hostname) || hostname.endsWith('.localhost');

/** Codes and tokens travel in the clear only within one machine (the spec's "Communication Security"). */
export function isSecureAddress(address: string): boolean {
  const url = URL.parse(address);
  return url?.protocol === 'https:' || (url?.protocol === 'http:' && isOnLoopback(url));
}
