import { bearer, startHub, stopHubs } from './support/hub.ts';
import { scriptedServer } from './support/scripted-server.ts';
import { cleanUp, until } from './support/upstreams.ts';
import { message, modernRequest, openSession, openStream } from './support/wire.ts';

const isUpdate = ({ method }) => method === 'notifications/resources/updated';

let config;
let hub;
let url;
let server;
let onSubscribe;

async function listen(resourceSubscriptions, more = {}) {
  const { headers, ...request } = modernRequest('subscriptions/listen', { notifications: { resourceSubscriptions } });
  const stream = await openStream(url, { ...request, headers: { ...headers, ...bearer(hub.key), ...more } });
  expect(stream.status).toBe(200);
  return { stream, agreed: (await stream.find(Boolean)).params.notifications.resourceSubscriptions ?? [] };
}

beforeAll(async () => {
  server = await scriptedServer('legacy', { 'resources/subscribe': async ({ uri }) => (await onSubscribe?.(uri), {}) });
  config = { mcpServers: { files: server.entry } };
  hub = await startHub({ config });
  url = `${hub.url}/mcp`;
  await hub.ready();
});
afterEach(() => void (onSubscribe = undefined));
afterAll(async () => {
  await stopHubs();
  await cleanUp();
});

test('an update of a part reaches who subscribed to the whole, once, and no neighbour', async () => {
  const { stream } = await listen(['file:///a', 'file:///a/', 'file:///a/b']);
  for (const uri of ['file:///ab', 'file:///a/b/c', 'file:///a?x', 'file:///a']) {
    await server.notify('notifications/resources/updated', { uri });
  }
  await stream.find(({ params }) => params.uri === 'file:///a');
  const uris = stream.messages.filter(isUpdate).map(({ params }) => params.uri);
  expect(uris).toEqual(['file:///a/b/c', 'file:///a?x', 'file:///a']);
  stream.close();
  await until(() => server.received('resources/unsubscribe').length === 3);
});

test('no update comes of a resource that has been withheld since the subscription', async () => {
  const { stream } = await listen(['file:///b']);
  const resources = { 'file:///b/hidden': { enabled: false } };
  await hub.apply({ mcpServers: { files: { ...server.entry, resources } } });
  for (const uri of ['file:///b/hidden', 'file:///b/open'])
    await server.notify('notifications/resources/updated', { uri });
  await stream.find(({ params }) => params.uri === 'file:///b/open');
  expect(stream.messages.filter(isUpdate)).toHaveLength(1);
  stream.close();
  await hub.apply(config);
});

test("a listener's resources are asked for side by side", async () => {
  const asked = [];
  onSubscribe = (uri) => (asked.push(uri), until(() => asked.length === 2, 5000));
  expect((await listen(['file:///one', 'file:///two'])).agreed).toEqual(['file:///one', 'file:///two']);
});

test('a listener that accepts anything is served', async () => {
  expect((await listen(['file:///any'], { accept: '*/*' })).agreed).toEqual(['file:///any']);
});

test('a subscription that failed when its server came back is tried again for the next client', async () => {
  const subscribe = async () =>
    (await (await openSession(url, bearer(hub.key))).post(message('resources/subscribe', { uri: 'file:///r' }))).json;
  await subscribe();
  let refusals = 0;
  onSubscribe = (uri) =>
    uri === 'file:///r' && ++refusals === 1 && Promise.reject({ code: -32603, message: 'Not yet' });
  await hub.apply({ mcpServers: { files: { ...server.entry, headers: { run: '2' } } } });
  await until(() => refusals > 0);
  await until(async () => (await subscribe()).result);
});

test('all clients together hold a bounded amount, which those that leave give back', async () => {
  const uris = Array.from({ length: 200 }, (_, at) => `file:///${at}`.padEnd(8000, 'x'));
  const listeners = [];
  do listeners.push(await listen(uris));
  while (listeners.at(-1).agreed.length === uris.length && listeners.length < 30);
  expect(listeners.length).toBeGreaterThan(10);
  expect(listeners.length).toBeLessThan(30);
  for (const { stream } of listeners) stream.close();
  await until(() => server.received('resources/unsubscribe').some(({ uri }) => uri === uris[0]));
  expect((await listen(uris)).agreed).toEqual(uris);
});
