import { isPublicAddress } from './public-address.ts';

test.each([
  ['this host', '0.0.0.0 0.1.2.3 ::'],
  ['loopback', '127.0.0.1 127.255.255.254 ::1'],
  ['private', '10.0.0.1 172.16.0.1 172.31.255.255 192.168.1.1 fc00::1 fd12:3456::1 fec0::1'],
  ['link-local', '169.254.0.1 169.254.255.254 fe80::1 fe80::1%eth0'],
  ['shared by a carrier', '100.64.0.1 100.127.255.254'],
  ['for protocols, examples or benchmarks', '192.0.0.8 192.0.2.1 198.18.0.1 203.0.113.1 2001:db8::1 100::1'],
  ['multicast, broadcast or reserved', '224.0.0.1 255.255.255.255 240.0.0.1 ff02::1 4000::1'],
  ['private, and mapped to IPv6', '::ffff:127.0.0.1 ::ffff:7f00:1 ::ffff:10.0.0.1 ::ffff:a9fe:1'],
  ['private, in the deprecated or the translated form', '::7f00:1 ::a00:1 ::ffff:0:a00:1'],
  ['private, behind NAT64', '64:ff9b::7f00:1 64:ff9b::10.0.0.1 64:ff9b::a9fe:1'],
  ['behind a local NAT64, 6to4 or Teredo', '64:ff9b:1::b00:1 2002:7f00:1::1 2001:0:b00:1::1'],
])('an address that is %s is not public', (_, addresses) => {
  expect(addresses.split(' ').filter(isPublicAddress)).toEqual([]);
});

test.each([
  ['next to a private range', '9.255.255.255 11.0.0.1 172.15.255.255 172.32.0.1 100.63.255.255 169.255.0.1'],
  ['of IPv6', '2600::1 2a00::1'],
  ['public, and mapped or behind NAT64', '::ffff:11.0.0.1 64:ff9b::b00:1'],
])('an address that is %s is public', (_, addresses) => {
  expect(addresses.split(' ').filter((address) => !isPublicAddress(address))).toEqual([]);
});
