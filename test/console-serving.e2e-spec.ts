import { join } from 'node:path';
import { brotliDecompressSync, gunzipSync, gzipSync } from 'node:zlib';
import { request } from 'undici';
import { ConsoleFiles } from '../apps/hub/src/console/console-files.ts';
import { startReport } from '../apps/hub/src/start-report.ts';
import { startApiHub } from './support/api.ts';
import { startHub, stopHubs } from './support/hub.ts';

const AS_BROWSER = { accept: 'text/html,application/xhtml+xml,*/*;q=0.8' };
const FIRST_LOAD_BYTES = 200_000;

async function get(url: string, headers = {}, method = 'GET') {
  const response = await request(url, { method, headers });
  const bytes = Buffer.from(await response.body.arrayBuffer());
  return { status: response.statusCode, headers: response.headers, bytes, text: bytes.toString() };
}

const loadedBy = (html: string) =>
  [...html.matchAll(/<(?:script|link)\b[^>]*\b(?:src|href)="([^"]+\.(?:js|css))"/g)].map(([, name]) => name);

let hub;
let script;

beforeAll(async () => {
  hub = await startApiHub();
  const { status, text } = await get(hub.url);
  if (status !== 200) throw new Error(text);
  script = loadedBy(text).find((name) => name.startsWith('main-'));
});
afterAll(stopHubs);

test('each page has a nonce of its own in a strict policy, and is never stored', async () => {
  const nonces = [];
  for (const path of ['/', '/index.html', '/consent/any']) {
    const { headers, text } = await get(hub.url + path, AS_BROWSER);
    const [, nonce] = /ngcspnonce="([^"]{22,})"/i.exec(text);
    nonces.push(nonce);
    expect(text).not.toContain('CSP_NONCE');
    expect(headers['content-security-policy'].split('; ')).toEqual(
      expect.arrayContaining([
        "default-src 'none'",
        "script-src 'self'",
        `style-src 'self' 'nonce-${nonce}'`,
        "frame-ancestors 'none'",
        "require-trusted-types-for 'script'",
      ]),
    );
    expect(headers).toMatchObject({
      'cache-control': 'no-store',
      'x-content-type-options': 'nosniff',
      'referrer-policy': 'no-referrer',
    });
  }
  expect(nonces[0]).not.toBe(nonces[1]);
});

test('the page follows the settings for language', async () => {
  expect((await get(hub.url)).text).toContain('<html lang="en" data-detect-language="true"');
  await hub.admin.patch('settings', { language: 'zh', detectLanguage: false });
  expect((await get(hub.url)).text).toContain('<html lang="zh" data-detect-language="false"');
});

test.each(['/servers', '/servers/a.b', '/servers/a.js?tab=logs', '/servers/%E4%B8%AD', '/api-tokens', '/servers/'])(
  'a browser gets the page at %s, and a program a problem',
  async (path) => {
    expect(await get(hub.url + path, AS_BROWSER)).toMatchObject({
      status: 200,
      text: expect.stringContaining('<tw-root'),
    });
    expect(JSON.parse((await get(hub.url + path, { accept: '*/*' })).text).code).toBe('not_found');
  },
);

test.each([
  ['GET', '/api'],
  ['GET', '/api/v1/nothing'],
  ['GET', '/messages/more'],
  ['GET', '/health/more'],
  ['GET', '/metrics/more'],
  ['GET', '/.well-known/oauth-protected-resource'],
  ['GET', '/oauth/nothing'],
  ['GET', '/chunk-AAAAAAAA.js'],
  ['GET', '/media/gone.woff2'],
  ['GET', '/package.json'],
  ['POST', '/servers'],
])('%s %s is a problem even for a browser', async (method, path) => {
  const { status, headers, text } = await get(hub.url + path, { ...AS_BROWSER, 'accept-encoding': 'br, gzip' }, method);
  expect([status, JSON.parse(text).code, headers['cache-control']]).toEqual([404, 'not_found', undefined]);
});

test.each(['/..%2Ftsconfig.json', '/media/..%2F..%2Ftsconfig.json', '/..%5Ctsconfig.json', '/.built', '/a%00.js'])(
  '%s reads no file',
  async (path) => expect((await get(hub.url + path)).status).toBe(404),
);

test('an MCP client that is given the bare address is told where to go', async () => {
  expect((await get(hub.url, { accept: 'text/event-stream' })).text).toContain('MCP clients use /mcp');
});

test('a hashed file is kept for good, and another is checked each time', async () => {
  expect((await get(`${hub.url}/${script}`)).headers['cache-control']).toBe('public, max-age=31536000, immutable');
  const { headers } = await get(`${hub.url}/logo.svg`);
  expect(headers['cache-control']).toBe('public, max-age=0');
  expect((await get(`${hub.url}/logo.svg`, { 'if-none-match': headers.etag })).status).toBe(304);
});

test.each([
  ['br', brotliDecompressSync],
  ['gzip', gunzipSync],
])('a script is sent as %s to a client that takes it', async (encoding, decompress) => {
  const { headers, bytes } = await get(`${hub.url}/${script}`, { 'accept-encoding': encoding });
  expect(headers).toMatchObject({
    'content-encoding': encoding,
    'content-type': expect.stringContaining('javascript'),
    vary: 'accept-encoding',
  });
  expect(decompress(bytes).toString()).toBe((await get(`${hub.url}/${script}`)).text);
});

test('the page and all that it loads are under 200 kB with gzip', async () => {
  const page = await get(hub.url);
  let total = gzipSync(page.bytes).length;
  for (const name of new Set(loadedBy(page.text))) {
    const { status, bytes } = await get(`${hub.url}/${name}`, { 'accept-encoding': 'gzip' });
    expect([name, status]).toEqual([name, 200]);
    total += bytes.length;
  }
  expect(total).toBeLessThan(FIRST_LOAD_BYTES);
});

test('under BASE_PATH the console is there alone, with or without the slash', async () => {
  const { url } = await startHub({ variables: { BASE_PATH: '/hub' } });
  for (const path of ['', '?from=mail', '/', '/servers/a.b']) {
    expect((await get(url + path, AS_BROWSER)).text).toContain('<base href="/hub/"');
  }
  expect((await get(`${url}/${script}`)).status).toBe(200);
  for (const path of ['/', '/servers', '/hubby', `/${script}`]) {
    expect([path, (await get(new URL(url).origin + path, AS_BROWSER)).status]).toEqual([path, 404]);
  }
});

test('behind a proxy that strips a path, the page and the start report name the public one', async () => {
  const proxied = await startHub({ variables: { PUBLIC_URL: 'https://hub.example.com/r$&d/' } });
  expect((await get(proxied.url)).text).toContain('<base href="/r$&#38;d/"');
  expect((await get(proxied.url)).text).toContain('data-public-url="https://hub.example.com/r$&#38;d"');
  expect(startReport(proxied)).toContain('Console   https://hub.example.com/r$&d/\n');
});

test('without a build, the page and the start report say how to make one', async () => {
  const bare = await startHub();
  bare.app.get(ConsoleFiles).folder = join(bare.storage.dataDir, 'not-built');
  expect(await get(bare.url, AS_BROWSER)).toMatchObject({
    status: 404,
    text: expect.stringContaining('npm run build:console'),
  });
  expect(startReport(bare)).toMatch(/Console +not built.*npm run build:console/);
  expect((await get(`${bare.url}/${script}`)).status).toBe(404);
});
