import { proxyFor } from './forward-proxy.ts';

const PROXIES = { HTTP_PROXY: 'http://plain.test:1', HTTPS_PROXY: 'http://secure.test:2' };
const hostFor = (address, variables) => proxyFor(new URL(address), variables)?.url.host;

test.each([
  ['http://a.test', PROXIES, 'plain.test:1'],
  ['https://a.test', PROXIES, 'secure.test:2'],
  ['https://a.test', { HTTP_PROXY: 'plain.test:1' }, 'plain.test:1'],
  ['https://a.test', { ...PROXIES, https_proxy: 'lower.test:3' }, 'lower.test:3'],
  ['http://a.test', { HTTPS_PROXY: 'secure.test:2' }, undefined],
  ['http://localhost', PROXIES, undefined],
  ['https://[::1]', PROXIES, undefined],
])('%s with %j goes through %s', (address, variables, proxy) => expect(hostFor(address, variables)).toBe(proxy));

test.each([
  ['*', 'https://a.test', true],
  ['x.test, A.test', 'https://a.test', true],
  ['a.test', 'https://b.a.test', true],
  ['.a.test', 'https://a.test', true],
  ['*.a.test', 'https://b.a.test', true],
  ['a.test', 'https://ba.test', false],
  ['a.test:443', 'https://a.test', true],
  ['a.test:443', 'http://a.test', false],
  ['192.0.2.7', 'http://192.0.2.7:81', true],
  ['192.0.2.7:80', 'http://192.0.2.7:81', false],
  ['192.0.2.0/25', 'http://192.0.2.7', true],
  ['192.0.2.0/25', 'http://192.0.2.200', false],
  ['192.0.2.0/25', 'http://a.test', false],
  ['192.0.2.0/99', 'http://192.0.2.7', false],
  ['2001:db8::/32', 'http://[2001:db8::5]', true],
  ['2001:db8::5', 'http://[2001:db8::5]', true],
  ['[2001:db8::5]:80', 'http://[2001:db8::5]', true],
  ['[2001:db8::5]', 'http://[2001:db8::6]', false],
])('NO_PROXY=%s exempts %s: %s', (NO_PROXY, address, isExempt) =>
  expect(hostFor(address, { ...PROXIES, NO_PROXY }) === undefined).toBe(isExempt),
);

test('a value that is no address is named, and not quoted', () =>
  expect(() => hostFor('http://a.test', { HTTP_PROXY: 'http://me:secret@' })).toThrow(/^HTTP_PROXY is no address$/));
