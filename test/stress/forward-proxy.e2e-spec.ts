import { once } from 'node:events';
import { connect } from 'node:net';
import { createServer } from 'node:tls';
import { stopCommands } from '../support/command.ts';
import { prepareStorage } from '../support/database.ts';
import { startEmbeddingService } from '../support/embedding-service.ts';
import { startForwardProxy } from '../support/forward-proxy.ts';
import { startHubProcess } from '../support/hub-process.ts';
import { offering, stopHubs, textOf } from '../support/hub.ts';
import { serve } from '../support/loopback.ts';
import { makeCertificate, nodeRelease } from '../support/programs.ts';
import { listingOf, tinyModel } from '../support/tiny-model.ts';
import { cleanUp, FIXTURE, serve as serveFixture, until } from '../support/upstreams.ts';

const RESOLVER = new URL('../fixtures/resolve-to-loopback.mjs', import.meta.url).href;
const SECURE = ['mcp.test', 'sse.test', 'embeddings.test', 'models.test', 'cdn.test'];
const DOWNLOAD_MS = 300_000;

const portOf = ({ url }) => Number(new URL(url).port);

function serveModel() {
  const files = tinyModel();
  return serve(({ url, headers }, response) => {
    const name = url.replace('/acme/tiny/resolve/main/', '');
    if (url.startsWith('/api/models/acme/tiny/')) response.end(JSON.stringify(listingOf(files)));
    else if (headers.host === 'cdn.test') response.end(files['model.safetensors']);
    else if (name === 'model.safetensors') response.writeHead(302, { location: 'https://cdn.test/weights' }).end();
    else response.writeHead(files[name] ? 200 : 404).end(files[name]);
  });
}

async function withTls(certificate, port) {
  const server = createServer(certificate, (client) => {
    const onward = connect(port, '127.0.0.1').on('error', () => client.destroy());
    client.on('error', () => undefined).on('close', () => onward.destroy());
    client.pipe(onward).pipe(client);
  });
  await once(server.listen(0, '127.0.0.1').unref(), 'listening');
  return server.address().port;
}

describe.each(['20.19.0', process.versions.node])('through a forward proxy, on Node %s', (version) => {
  let node, storage, proxy, embeddings, models, http, variables;

  beforeAll(async () => {
    storage = await prepareStorage();
    const path = version === process.versions.node ? process.execPath : await nodeRelease(version, storage.dataDir);
    node = [path, '--import', RESOLVER];

    [http, embeddings, models] = [
      await serveFixture(FIXTURE, '--http'),
      await startEmbeddingService(),
      await serveModel(),
    ];
    const certificate = makeCertificate(storage.dataDir, ...SECURE);
    const behind = [http, await serveFixture(FIXTURE, '--sse'), embeddings, models, models];
    const secure = await Promise.all(behind.map((server) => withTls(certificate, portOf(server))));
    const plain = { 'plain.test': portOf(http), 'a.direct.test': portOf(http) };
    proxy = await startForwardProxy({ ...plain, ...Object.fromEntries(SECURE.map((name, at) => [name, secure[at]])) });
    variables = {
      HTTP_PROXY: proxy.url,
      HTTPS_PROXY: proxy.url,
      NO_PROXY: 'other.test, .direct.test',
      NODE_EXTRA_CA_CERTS: certificate.certFile,
    };
  }, DOWNLOAD_MS);
  beforeEach(() => proxy.passed.clear());
  afterEach(stopCommands);
  afterAll(async () => {
    proxy?.close();
    await Promise.all([cleanUp(), stopHubs(), embeddings?.close(), models?.close(), storage.dispose()]);
  });

  const start = (config, more) => startHubProcess(storage, config, { node, variables: { ...variables, ...more } });
  const sky = () => offering({ name: 'outlook', description: 'The weather' }, { name: 'post', description: 'A mail' });

  /** Only the vectors know that an umbrella has to do with the weather. */
  async function expectSearchByMeaning(hub) {
    const search = async () => (await hub.call('search_tools', { query: 'umbrella' }, '/mcp/$smart')).json.result;
    await until(async () => JSON.parse(textOf(await search())).tools[0]?.name === 'sky-outlook', 90_000);
  }

  async function failureOf(hub, server) {
    let text;
    await until(async () => (text = JSON.stringify(await hub.admin.get(`servers/${server}`))).includes('Cannot reach'));
    return text;
  }

  test('servers are reached, those in NO_PROXY directly, and so is an embedding service', async () => {
    const remotes = {
      secure: { url: 'https://mcp.test/mcp' },
      sse: { type: 'sse', url: 'https://sse.test/sse' },
      plain: { url: 'http://plain.test/mcp' },
      exempt: { url: `http://a.direct.test:${portOf(http)}/mcp` },
    };
    const hub = await start(
      { mcpServers: { ...remotes, barred: { url: 'https://barred.test/mcp' }, sky: sky() } },
      { TOOLWAY_EMBEDDINGS: 'openai', OPENAI_API_BASE_URL: 'https://embeddings.test/v1', OPENAI_API_KEY: 'a-key' },
    );
    for (const name of Object.keys(remotes)) {
      expect(textOf((await hub.call(`${name}-echo`, { text: name })).json.result)).toBe(name);
    }
    await expectSearchByMeaning(hub);
    expect([...proxy.passed].sort()).toEqual([
      'CONNECT embeddings.test',
      'CONNECT mcp.test',
      'CONNECT sse.test',
      'HTTP plain.test',
    ]);
    expect(await failureOf(hub, 'barred')).toMatch(/refused a tunnel \(HTTP 403\).*add barred.test to NO_PROXY/);
  });

  test('the model is downloaded, also from where the hub redirects', async () => {
    const local = { TOOLWAY_EMBEDDINGS: 'local', TOOLWAY_EMBEDDING_MODEL: 'acme/tiny' };
    const hub = await start({ mcpServers: { sky: sky() } }, { ...local, HF_ENDPOINT: 'https://models.test' });
    await expectSearchByMeaning(hub);
    expect([...proxy.passed].sort()).toEqual(['CONNECT cdn.test', 'CONNECT models.test']);
  });

  test('a proxy that refuses its password, or is not there, is named as the cause', async () => {
    const mcpServers = { secure: { url: 'https://mcp.test/mcp' }, plain: { url: 'http://plain.test/mcp' } };
    const hub = await start(
      { mcpServers },
      { HTTP_PROXY: `http://me:wrong-word@${proxy.host}`, HTTPS_PROXY: 'http://me:wrong-word@gone.test:3128' },
    );
    const failures = [await failureOf(hub, 'plain'), await failureOf(hub, 'secure')];
    expect(failures[0]).toMatch(/asks for credentials.*password in HTTP_PROXY/);
    expect(failures[1]).toMatch(/no connection through the proxy gone.test:3128.*Check HTTPS_PROXY/);
    expect(failures.join() + hub.stdout + hub.stderr).not.toContain('wrong-word');
  });
});
