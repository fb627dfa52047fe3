import { chooseProvider, openProvider } from '@toolway/embeddings';
import { Environment, OutboundHttp } from '@toolway/environment';
import { DEFAULT_SETTINGS } from '@toolway/settings';
import { startEmbeddingService } from '../support/embedding-service.ts';
import { call, startHub, stopHubs } from '../support/hub.ts';
import { until } from '../support/upstreams.ts';

const MINUTE = 60_000;

const mcpServers = {
  playwright: { command: 'npx', args: ['-y', '@playwright/mcp@0.0.86', '--headless'] },
  fetch: { command: 'uvx', args: ['mcp-server-fetch@2026.10.24'] },
  github: { command: 'npx', args: ['-y', '@modelcontextprotocol/server-github@2025.4.8'] },
  time: { command: 'uvx', args: ['mcp-server-time@2026.10.19', '--local-timezone=Asia/Shanghai'] },
};

const lifetime = new AbortController();
let hub;
let client;

const search = async (query, limit = 3) => JSON.parse(await call(client, 'search_tools', { query, limit }));
const found = async (query, limit) => (await search(query, limit)).tools.map(({ name }) => name);
const indexed = () => until(async () => (await search('ready')).metadata.mode === 'hybrid', 4 * MINUTE);
const dot = (a, b) => a.reduce((sum, value, axis) => sum + value * b[axis], 0);

/** Embeds with a model of its own, from the folder that the hub downloads into. */
async function embedderOf(model?: string) {
  const variables = { ...process.env, TOOLWAY_EMBEDDINGS: 'local', TOOLWAY_EMBEDDING_MODEL: model };
  const environment = new Environment({ dataDir: hub.storage.dataDir }, variables);
  const { signal } = lifetime;
  const opening = { environment, http: new OutboundHttp(environment), signal, onDownload() {} };
  const provider = await openProvider(chooseProvider(DEFAULT_SETTINGS, environment), opening);
  return (...texts) => provider.embed(texts, 'document', signal);
}

beforeAll(async () => {
  const variables = { ...process.env, PORT: '0', TOOLWAY_EMBEDDINGS: '' };
  hub = await startHub({ config: { mcpServers }, variables, patienceMs: 4 * MINUTE });
  await hub.ready();
  client = await hub.connect('/mcp/$smart');
  await indexed();
}, 8 * MINUTE);
afterAll(async () => {
  lifetime.abort();
  await stopHubs();
});

describe('with nothing set up', () => {
  test.each([
    ['what time is it in Tokyo', 'time-get_current_time'],
    ['现在几点了', 'time-get_current_time'],
    ['list the open bugs in my repository', 'github-list_issues'],
    ['给网页截个图', 'playwright-browser_take_screenshot'],
  ])('%s finds %s in the top three', async (query, name) => {
    const { tools, metadata } = await search(query);
    expect(metadata.mode).toBe('hybrid');
    expect(tools.map((tool) => tool.name)).toContain(name);
  });

  test('a request that no tool serves finds none', async () => {
    expect(await search('bake a sourdough loaf')).toMatchObject({ tools: [], metadata: { mode: 'hybrid' } });
  });

  test(
    'a memory server alone is found, though its tools speak only of a graph',
    async () => {
      const memory = { command: 'npx', args: ['-y', '@modelcontextprotocol/server-memory@2026.8.31'] };
      await hub.apply({ mcpServers: { memory } });
      await hub.ready();
      await indexed();
      expect(await found('remember that Bob likes tea', 10)).toContain('memory-add_observations');
      expect(await found('bake a sourdough loaf', 10)).toEqual([]);
    },
    5 * MINUTE,
  );
});

describe('the default model', () => {
  let embed;
  beforeAll(async () => (embed = await embedderOf()));

  test('gives the cosines that its publisher prints in the model card', async () => {
    const [mountain, capital, fuji] = await embed(
      'What is the tallest mountain in Japan?',
      'ドイツの首都はどこですか？',
      '富士山は、静岡県と山梨県にまたがる活火山で、標高3776.12 mで日本最高峰の独立峰である。',
    );
    expect(Math.abs(dot(mountain, fuji) - 0.8869)).toBeLessThan(0.01);
    expect(Math.abs(dot(capital, fuji) - 0.7534)).toBeLessThan(0.01);
  });

  test(
    'serves behind an OpenAI-compatible service too',
    async () => {
      const service = await startEmbeddingService(async (text) => [...(await embed(text))[0]]);
      try {
        const smartRouting = { llmProviderBaseUrl: `${service.url}/v1`, embeddingModel: 'granite' };
        await hub.apply({
          mcpServers: { time: mcpServers.time, fetch: mcpServers.fetch },
          systemConfig: { smartRouting },
        });
        await hub.ready();
        await indexed();
        expect((await search('现在几点了')).tools[0].name).toBe('time-get_current_time');
        expect(service.embedded).toContain('现在几点了');
      } finally {
        await service.close();
      }
    },
    5 * MINUTE,
  );
});

test(
  'a BERT gives the same vectors from its safetensors as from an ONNX export',
  async () => {
    const texts = ['Get the current time in a time zone', 'Merge a pull request'];
    const built = await (await embedderOf('sentence-transformers/all-MiniLM-L6-v2'))(...texts);
    const exported = await (await embedderOf('Xenova/all-MiniLM-L6-v2'))(...texts);
    expect(dot(built[0], exported[0])).toBeGreaterThan(0.98);
    expect(dot(built[1], exported[1])).toBeGreaterThan(0.98);
    expect(dot(built[0], exported[1])).toBeLessThan(0.3);
  },
  5 * MINUTE,
);
