import ipaddr from 'ipaddr.js';

/** All that IANA hands out. ipaddr.js calls the rest unicast too, though `::127.0.0.1` is among it. */
const GLOBAL_UNICAST = ipaddr.IPv6.parseCIDR('2000::/3');
/** A network without IPv4 reaches each IPv4 host at such an address, which ends with the host's own (RFC 6052). */
const NAT64 = ipaddr.IPv6.parseCIDR('64:ff9b::/96');

export function isPublicAddress(text: string): boolean {
  const address = ipaddr.parse(text);
  if (!(address instanceof ipaddr.IPv6)) return address.range() === 'unicast';
  if (address.isIPv4MappedAddress() || address.match(NAT64))
    return ipaddr.fromByteArray(address.toByteArray().slice(-4)).range() === 'unicast';
  return address.match(GLOBAL_UNICAST) && address.range() === 'unicast';
}
