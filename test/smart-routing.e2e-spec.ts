import { mkdir, readdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { EmbeddingsService } from '@toolway/embeddings';
import { DataSource } from 'typeorm';
import { REFERENCE_TEXTS } from '../libs/search/src/dense/reference-texts.ts';
import { prepareStorage } from './support/database.ts';
import { answerWith, startEmbeddingService, toyVector } from './support/embedding-service.ts';
import { bearer, call, fixture, offering, startHub, stopHubs } from './support/hub.ts';
import { serve } from './support/loopback.ts';
import { scriptedServer } from './support/scripted-server.ts';
import { listingOf, tinyModel } from './support/tiny-model.ts';
import { cleanUp, until } from './support/upstreams.ts';

const FORECAST = { name: 'outlook', description: 'The weather for the coming days in a city' };
const MAIL = { name: 'post', description: 'Sends mail to one or more recipients' };
const ROUTE = { name: 'plan', description: '规划两地之间的驾车路线' };

/** Has no word in common with the tool that serves it. */
const BY_MEANING = 'umbrella';

const searchWith =
  (client) =>
  async (query: string, more = {}) =>
    JSON.parse(await call(client, 'search_tools', { query, ...more }));
const namesIn = ({ tools }) => tools.map(({ name }) => name);

async function hybrid(search, query = BY_MEANING) {
  let result;
  await until(async () => (result = await search(query)).metadata.mode === 'hybrid');
  return result;
}

async function lexicalBecause(search, reason: string, query = 'weather') {
  let result;
  await until(async () => (result = await search(query)).metadata.reason?.includes(reason));
  expect(result.metadata.mode).toBe('lexical');
  return result;
}

describe('with an embedding service', () => {
  const KEY = 'key-of-the-service';
  let service;
  let storage;
  let hub;
  let search;
  let mcpServers;
  let models = 0;

  const configWith = (smartRouting, servers = {}) => ({
    mcpServers: { ...mcpServers, ...servers },
    bearerKeys: [
      { name: 'all', token: 'token-for-all', accessType: 'all' },
      { name: 'office', token: 'token-for-office', accessType: 'servers', allowedServers: ['office'] },
    ],
    systemConfig: { smartRouting: { openaiApiBaseUrl: `${service.url}/v1`, openaiApiKey: KEY, ...smartRouting } },
  });
  async function start(config) {
    hub = await startHub({ config, storage, variables: { TOOLWAY_EMBEDDINGS: '', HF_ENDPOINT: service.url } });
    await hub.ready();
    search = searchWith(await hub.connect('/mcp/$smart', bearer('token-for-all')));
  }
  /** Moves to a model that has no vectors yet, and returns its name. */
  async function useNewModel(answer?, smartRouting = {}, servers = {}) {
    const model = `model-${++models}`;
    Object.assign(service, { requests: [], embedded: [], answer: (asked) => asked.model === model && answer?.(asked) });
    const config = configWith({ openaiApiEmbeddingModel: model, ...smartRouting }, servers);
    expect(await hub.apply(config)).toMatchObject({ problems: [], notes: [] });
    await hub.ready();
    return model;
  }
  const vectorsOf = ({ input, model }, size?) => input.map((text) => toyVector(text, model, size));
  const storedSizes = async (model) => {
    const sql = 'SELECT DISTINCT vector_dims(vector) AS size FROM vectors WHERE model LIKE $1';
    return (await hub.app.get(DataSource).query(sql, [`%:${model}:%`])).map(({ size }) => size);
  };

  beforeAll(async () => {
    service = await startEmbeddingService();
    storage = await prepareStorage();
    mcpServers = { sky: offering(FORECAST), office: offering(MAIL, ROUTE) };
    await start(configWith({}));
  });
  afterAll(async () => {
    await stopHubs();
    await Promise.all([service.close(), storage.dispose(), cleanUp()]);
  });

  describe('search', () => {
    beforeAll(() => hybrid(search));

    test.each([
      [BY_MEANING, 'sky-outlook'],
      ['明天的天气', 'sky-outlook'],
      ['drive', 'office-plan'],
      ['驾车', 'office-plan'],
      ['a letter titled "the weather forecast"', 'office-post'],
    ])('%s finds %s', async (query, name) => {
      const { tools, metadata } = await search(query);
      expect(metadata.mode).toBe('hybrid');
      expect(metadata.reason).toBeUndefined();
      expect(tools[0].name).toBe(name);
      expect(tools[0].similarity).toBeGreaterThan(tools[1]?.similarity ?? 0);
      expect(tools[0].similarity).toBeLessThan(1);
    });

    test.each(['post', 'office-post'])('the exact name %s comes first', async (query) => {
      expect((await search(query)).tools[0]).toMatchObject({ name: 'office-post', similarity: 1 });
    });

    test('a request that nothing serves gets no tools, and a hint', async () => {
      expect(await search('polish silver spoons')).toMatchObject({
        tools: [],
        metadata: { mode: 'hybrid', hint: expect.stringContaining('No tool fits') },
      });
    });

    test('the view filters before the limit', async () => {
      const limited = searchWith(await hub.connect('/mcp/$smart', bearer('token-for-office')));
      expect(namesIn(await search('weather umbrella letter', { limit: 1 }))).toEqual(['sky-outlook']);
      expect(namesIn(await limited('weather umbrella letter', { limit: 1 }))).toEqual(['office-post']);
    });

    test('the service gets the key and the default model, and no dimensions', () => {
      for (const request of service.requests) {
        expect(request).toMatchObject({ url: '/v1/embeddings', model: 'text-embedding-3-small', headers: bearer(KEY) });
        expect(request).not.toHaveProperty('dimensions');
      }
      expect(service.requests).not.toEqual([]);
    });

    test("a server's own description is searched, unless an admin gives another", async () => {
      const serverInfo = { name: 'mute', version: '1', description: 'Knows the route to any town' };
      const { entry } = await scriptedServer('legacy', {
        initialize: () => ({ protocolVersion: '2025-11-25', capabilities: { tools: {} }, serverInfo }),
      });
      await hub.apply(configWith({}, { mute: entry }));
      await hub.ready();
      expect(namesIn(await hybrid(search, 'drive')).slice(0, 2)).toContain('mute-run');

      await hub.apply(configWith({}, { mute: { ...entry, description: 'Delivers mail' } }));
      await hub.ready();
      expect(namesIn(await hybrid(search, 'letter')).slice(0, 2)).toContain('mute-run');
      expect(namesIn(await search('town'))).toEqual([]);
    });

    test('servers that are starting or down are named, to those who may see them', async () => {
      const servers = { slow: fixture('--hang'), broken: fixture('--exit-at-start', '1') };
      const config = configWith({}, servers);
      await hub.apply({ ...config, systemConfig: { ...config.systemConfig, calls: { listWaitMs: 0 } } });
      await until(async () => (await search('mail')).metadata.unavailableServers?.broken === 'down');
      expect((await search('mail')).metadata.unavailableServers).toEqual({ slow: 'starting', broken: 'down' });
      const wait = 'Still starting: slow. Search again in a few seconds.';
      expect((await search('mail')).metadata.hint).toBe(wait);
      expect((await search('polish silver spoons')).metadata.hint).toBe(`No tool fits yet. ${wait}`);
      expect((await search('', { serverName: 'slow' })).metadata.hint).toBe(wait);
      expect((await search('mail', { serverName: 'office' })).metadata.hint).toBeUndefined();
      const limited = searchWith(await hub.connect('/mcp/$smart', bearer('token-for-office')));
      expect(JSON.stringify(await limited('mail'))).not.toMatch(/slow|broken/);
    });
  });

  describe('the store', () => {
    test('only a changed description is embedded, and a restart embeds nothing', async () => {
      const openaiApiEmbeddingModel = await useNewModel();
      await hybrid(search);
      service.embedded.length = 0;
      const tools = { post: { description: 'Tells the forecast by telegram' } };
      const config = configWith({ openaiApiEmbeddingModel }, { office: { ...mcpServers.office, tools } });
      await hub.apply(config);
      await hub.ready();
      expect(namesIn(await hybrid(search))).toContain('office-post');
      expect(service.embedded).toEqual(['office post: Tells the forecast by telegram']);

      await hub.stop();
      service.embedded.length = 0;
      await start(config);
      expect(namesIn(await hybrid(search))).toContain('office-post');
      expect(service.embedded).toEqual([BY_MEANING]);
    });

    test.each([4096, 100])('a change to a model of size %i re-indexes, while search answers', async (size) => {
      await useNewModel();
      await hybrid(search);
      const { promise: released, resolve: release } = Promise.withResolvers();
      const model = await useNewModel((asked) => released.then(() => answerWith(vectorsOf(asked, size))));
      const meanwhile = await lexicalBecause(search, 'Indexing is under way. 0 of 3 tools');
      expect(namesIn(meanwhile)).toEqual(['sky-outlook']);
      release();
      expect(namesIn(await hybrid(search))[0]).toBe('sky-outlook');
      await until(async () => (await storedSizes(model)).length > 0);
      expect(await storedSizes(model)).toEqual([size]);
    });

    test('another size behind the same name is noticed, and replaces what is stored', async () => {
      let size = 4096;
      const model = await useNewModel((asked) => answerWith(vectorsOf(asked, size)));
      await hybrid(search);
      size = 100;
      expect((await search('letter')).metadata).toMatchObject({ mode: 'lexical', reason: 'The model has changed.' });
      expect(namesIn(await hybrid(search))[0]).toBe('sky-outlook');
      await until(async () => (await storedSizes(model)).join() === '100');
    });
  });

  describe('a service with habits of its own', () => {
    const base64 = (vector) => Buffer.from(Float32Array.from(vector).buffer).toString('base64');
    const many = (count) => Array.from({ length: count }, (_, n) => ({ name: `t${n}`, description: `Does job ${n}` }));

    test.each([
      ['floats when base64 was asked for', 'base64', (asked) => answerWith(vectorsOf(asked))],
      ['base64 when floats were asked for', 'float', (asked) => answerWith(vectorsOf(asked).map(base64))],
      ['shuffled indexes', 'float', (asked) => ({ body: { data: answerWith(vectorsOf(asked)).body.data.reverse() } })],
    ])('%s give the right vectors', async (_, embeddingEncodingFormat, answer) => {
      const model = await useNewModel(answer, { embeddingEncodingFormat });
      expect(namesIn(await hybrid(search))[0]).toBe('sky-outlook');
      expect(namesIn(await search('letter'))[0]).toBe('office-post');
      expect(service.requests.at(-1)).toMatchObject({ model, encoding_format: embeddingEncodingFormat });
    });

    test.each([
      ['all zeros', ({ input }) => answerWith(input.map(() => [0, 0, 0]))],
      ['vectors for', (asked) => answerWith(vectorsOf(asked).slice(1))],
      ['no list of embeddings', () => ({ body: { message: 'Welcome' } })],
    ])('an answer with "%s" is refused visibly, and not stored', async (reason, answer) => {
      const model = await useNewModel(answer);
      expect(namesIn(await lexicalBecause(search, reason))).toEqual(['sky-outlook']);
      expect(await storedSizes(model)).toEqual([]);
    });

    test('dimensions are sent once they are set', async () => {
      const model = await useNewModel((asked) => answerWith(vectorsOf(asked, asked.dimensions)), {
        embeddingDimensions: 128,
      });
      await hybrid(search);
      await until(async () => (await storedSizes(model)).join() === '128');
    });

    test.each([
      [10, 400],
      [64, 413],
      [20, 413],
      [5, 422],
    ])('a cap of %i texts, refused with %i, is kept to', async (cap, status) => {
      await useNewModel(({ input }) => input.length > cap && { status }, {}, { jobs: offering(...many(70)) });
      await until(() => service.embedded.some((text) => text.includes('t69:')));
      await hybrid(search);
      expect(service.requests.filter(({ input }) => input.length > cap).length).toBeLessThan(8);
      expect(new Set(service.embedded).size).toBe(service.embedded.length);
    });

    test('429 with Retry-After is waited out', async () => {
      const times: number[] = [];
      await useNewModel(() => times.push(Date.now()) === 1 && { status: 429, headers: { 'retry-after': '1' } });
      await hybrid(search);
      expect(times[1] - times[0]).toBeGreaterThan(900);
    });

    test('429 without it does not spend the next requests on single texts', async () => {
      let refusals = 0;
      await useNewModel(() => refusals++ === 0 && { status: 429 });
      await hybrid(search);
      expect(service.requests[1].input).toHaveLength(16);
    });

    test.each([
      ['is told', { embeddingMaxTokens: 40 }],
      ['is not told', {}],
    ])('a 50 KB description among 30 is shortened when the hub %s the limit', async (_, settings) => {
      const long = { name: 'long', description: `Writes a letter. ${'And so on. '.repeat(5000)}` };
      const refuse = ({ input }) => input.some((text) => text.length > 120) && { status: 400 };
      await useNewModel(refuse, settings, { jobs: offering(...many(29), long) });
      await until(() => service.embedded.some((text) => text.startsWith('jobs long: Writes a letter.')));
      expect(namesIn(await hybrid(search, '邮件'))).toContain('jobs-long');
      expect(service.requests.some(refuse)).toBe(!('embeddingMaxTokens' in settings));
    });

    test('a text that always fails holds up only the views that have it', async () => {
      const openaiApiEmbeddingModel = await useNewModel(
        ({ input }) => input.some((text) => text.includes('coming days')) && { status: 500 },
      );
      const limited = searchWith(await hub.connect('/mcp/$smart/office', bearer('token-for-all')));
      expect(namesIn(await hybrid(limited, 'letter'))[0]).toBe('office-post');
      await lexicalBecause(search, 'answered 500. 2 of 3 tools');

      const state = () => hub.app.get(EmbeddingsService).indexer.progress.state;
      expect(state()).toBe('failing');
      await hub.apply(configWith({ openaiApiEmbeddingModel }, { sky: { ...mcpServers.sky, enabled: false } }));
      await until(() => state() === 'ready');
    });

    test('Azure is reached by deployment, version and key', async () => {
      const azure = {
        embeddingProvider: 'azure_openai',
        azureOpenaiEndpoint: service.url,
        azureOpenaiApiKey: 'key-of-azure',
        azureOpenaiEmbeddingDeployment: 'ours',
      };
      await useNewModel(undefined, azure);
      await hybrid(search);
      const { url, headers } = service.requests.at(-1);
      expect(url).toBe('/openai/deployments/ours/embeddings?api-version=2024-02-15-preview');
      expect(headers['api-key']).toBe('key-of-azure');
      expect(JSON.stringify(headers)).not.toContain(KEY);
    });
  });

  describe('a service that fails', () => {
    test('a refusal is shown without its text, logged without the key, and recovered from', async () => {
      const body = { error: { message: `Incorrect API key: ${KEY}` } };
      await useNewModel(() => ({ status: 401, body }));
      const result = await lexicalBecause(search, 'answered 401');
      expect(namesIn(result)).toEqual(['sky-outlook']);
      expect(JSON.stringify(result)).not.toContain('Incorrect');
      expect(JSON.stringify(hub.log)).toContain('Incorrect API key');
      expect(JSON.stringify(hub.log)).not.toContain(KEY);
      service.answer = undefined;
      await hybrid(search);
    });

    test('one that is down leaves search by words', async () => {
      const gone = await serve(() => undefined);
      await gone.close();
      await useNewModel(undefined, { openaiApiBaseUrl: gone.url });
      expect(namesIn(await lexicalBecause(search, 'cannot be reached'))).toEqual(['sky-outlook']);
    });

    test('one that is slow holds up one search until the deadline, and the next not at all', async () => {
      await useNewModel();
      await hybrid(search);
      const { promise: released, resolve: release } = Promise.withResolvers();
      service.answer = () => released;
      const result = await search('weather');
      expect(result.metadata).toMatchObject({ mode: 'lexical', reason: 'The query was not embedded within 2 s.' });
      expect(namesIn(result)).toEqual(['sky-outlook']);
      expect(namesIn(await search('mail'))).toEqual(['office-post']);
      expect(service.requests.at(-1).input).toEqual(['weather']);
      release();
      await hybrid(search, 'mail');
    });

    test('turned off, it is not asked', async () => {
      await useNewModel(undefined, { enabled: false });
      expect(namesIn(await lexicalBecause(search, 'turned off'))).toEqual(['sky-outlook']);
      expect((await search(BY_MEANING)).metadata.hint).toContain('search by meaning is not available');
      expect(service.requests).toEqual([]);
    });
  });
});

describe('with a local model', () => {
  const files = tinyModel();
  const weights = files['model.safetensors'];
  let storage;
  let modelHub;
  let requests: string[];
  let sendWeights;

  async function start(model: string, own = storage, variables = {}) {
    const hub = await startHub({
      config: {
        mcpServers: { sky: offering(FORECAST), office: offering(MAIL), test: { ...fixture(), inheritEnv: true } },
        systemConfig: { routing: { enableBearerAuth: false } },
      },
      storage: own,
      variables: {
        ...variables,
        TOOLWAY_EMBEDDINGS: '',
        TOOLWAY_EMBEDDING_MODEL: model,
        HF_ENDPOINT: modelHub.url,
        OPENAI_API_KEY: 'key-of-another-program',
        OPENAI_API_BASE_URL: modelHub.url,
      },
    });
    await hub.ready();
    return { hub, search: searchWith(await hub.connect('/mcp/$smart', {})) };
  }
  const models = async (hub) => hub.app.get(DataSource).query('SELECT count(*)::int FROM vectors GROUP BY model');

  beforeAll(async () => {
    storage = await prepareStorage();
    modelHub = await serve((request, response) => {
      requests.push([request.url, request.headers.range].join(' ').trim());
      const name = request.url.replace('/acme/tiny/resolve/main/', '');
      if (request.url.startsWith('/api/models/acme/tiny/')) response.end(JSON.stringify(listingOf(files)));
      else if (name === 'model.safetensors') response.writeHead(302, { location: '/cdn' }).end();
      else if (name === '/cdn') sendWeights(request, response);
      else response.writeHead(files[name] ? 200 : 404).end(files[name]);
    });
  });
  beforeEach(() => void (requests = []));
  afterEach(stopHubs);
  afterAll(() => Promise.all([modelHub.close(), storage.dispose()]));

  test('a model that cannot be had leaves search by words, and says what to do', async () => {
    const { hub, search } = await start('acme/missing');
    expect(namesIn(await lexicalBecause(search, 'Set HF_ENDPOINT'))).toEqual(['sky-outlook']);
    expect(JSON.stringify(hub.log)).toContain('answered 404');

    const variables = JSON.parse(await call(await hub.connect('/mcp', {}), 'test-env'));
    expect(variables).toHaveProperty('OPENAI_API_BASE_URL');
    expect(variables).not.toHaveProperty('OPENAI_API_KEY');
  });

  test('a download shows progress, refuses damage, resumes, and is done once', async () => {
    const half = Math.floor(weights.length / 2);
    let stalled;
    const attempts = [
      (_, response) => response.end(Buffer.alloc(weights.length)),
      (_, response) => (stalled = response).write(weights.subarray(0, half)),
      ({ headers }, response) => response.writeHead(206).end(weights.subarray(parseInt(headers.range.slice(6)))),
    ];
    sendWeights = (...args) => attempts.shift()(...args);
    const first = await start('acme/tiny');
    expect((await lexicalBecause(first.search, 'downloading: 5')).metadata.reason).not.toContain('are indexed');
    stalled.destroy();
    expect(namesIn(await hybrid(first.search))[0]).toBe('sky-outlook');
    expect(requests).toContain(`/cdn bytes=${half}-`);
    expect(JSON.stringify(first.hub.log)).toMatch(/Downloading the embedding model: \d+%.*arrived damaged/);
    expect(await readdir(join(storage.dataDir, 'models'))).toEqual(['acme--tiny']);
    await first.hub.stop();

    requests = [];
    const { search } = await start('acme/tiny');
    expect(namesIn(await hybrid(search, 'letter'))[0]).toBe('office-post');
    expect(requests).toEqual([]);
  });

  test('hubs that share TOOLWAY_MODEL_DIR download a model once', async () => {
    const other = await prepareStorage();
    const shared = { TOOLWAY_MODEL_DIR: join(other.dataDir, 'shared') };
    const held = [];
    sendWeights = (_, response) => held.push(response);
    try {
      const hubs = [await start('acme/tiny', storage, shared), await start('acme/tiny', other, shared)];
      await until(() => held.length > 0 && requests.filter((url) => url.startsWith('/api/models/')).length === 2);
      sendWeights = (_, response) => response.end(weights);
      for (const response of held) response.end(weights);

      for (const { search } of hubs) expect(namesIn(await hybrid(search))[0]).toBe('sky-outlook');
      expect(requests.filter((url) => url.startsWith('/cdn'))).toHaveLength(1);
      expect(await readdir(shared.TOOLWAY_MODEL_DIR)).toEqual(['acme--tiny']);
    } finally {
      await stopHubs();
      await other.dispose();
    }
  });

  test('a folder is read once it holds a model, whose weights name its space', async () => {
    const folder = join(storage.dataDir, 'my model');
    const { hub, search } = await start(folder);
    const result = await lexicalBecause(search, 'cannot be loaded');
    expect(JSON.stringify(result)).not.toContain(folder);
    expect(JSON.stringify(hub.log)).toContain('there is no such folder');
    const before = await models(hub);

    await mkdir(folder);
    for (const [name, bytes] of Object.entries(tinyModel(1))) await writeFile(join(folder, name), bytes);
    expect(namesIn(await hybrid(search))[0]).toBe('sky-outlook');
    const after = await models(hub);
    expect(after).toHaveLength(before.length + 1);
    for (const { count } of after) expect(count).toBeGreaterThan(REFERENCE_TEXTS.length);
    expect(requests).toEqual([]);
  });
});
