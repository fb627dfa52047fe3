import { isLoopback } from '@toolway/auth';

/** Codes and tokens travel in the clear only within one machine (the spec's "Communication Security"). */
export function isSecureAddress(address: string): boolean {
  const url = URL.parse(address);
  return url?.protocol === 'https:' || (url?.protocol === 'http:' && isLoopback(url.hostname));
}
