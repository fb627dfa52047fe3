import { cleanUp, connect, listen, remote, replyTo, script, until } from '../../../test/support/upstreams.ts';

afterEach(cleanUp);

const DISCOVERY = { supportedVersions: ['2026-07-28'] };
const BUSY = { code: -32000, message: 'Too many requests' };

async function expectSpared(connection) {
  const { upstream, health } = await connect(connection, { probeTimes: () => ({ intervalMs: 10, timeoutMs: 30_000 }) });
  let failure;
  void upstream.closed.then((found) => (failure = found));
  await until(() => failure ?? health.length > 2);
  expect(failure).toBeUndefined();
}

describe('a modern server that is too busy for a probe is not taken for one of another era', () => {
  test('on stdio', async () => {
    const source = `
      let answer = { result: ${JSON.stringify(DISCOVERY)} };
      require('readline').createInterface(process.stdin).on('line', (line) => {
        console.log(JSON.stringify({ jsonrpc: '2.0', id: JSON.parse(line).id, ...answer }));
        answer = { error: ${JSON.stringify(BUSY)} };
      });`;
    await expectSpared(script(source, { protocol: 'modern' }));
  });

  test('over HTTP', async () => {
    const { url, requests } = await listen(({ message: { id } }, response) => {
      if (requests.length === 1) response.end(replyTo(id, DISCOVERY));
      else response.writeHead(429).end(JSON.stringify({ jsonrpc: '2.0', id, error: BUSY }));
    });
    await expectSpared(remote('streamable-http', url, {}, { protocol: 'modern' }));
  });
});
