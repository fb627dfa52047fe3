import { cleanUp, connect, fixture, listen, remote } from '../../../test/support/upstreams.ts';
import { listAll } from './list-all.ts';

afterEach(cleanUp);

const NAMES = Array.from({ length: 250 }, (_, index) => `tool_${index}`);

async function listPaged(...flags) {
  const { upstream } = await connect(fixture(['--only-extra', '--tools', '250', '--page-size', '7', ...flags]));
  const { items, warnings } = await listAll(upstream, 'tools/list', 'tools', 30_000);
  return { names: items.map((item) => JSON.parse(item).name), warnings };
}

/** Lists from a server that answers with the member that `answer` gives. */
async function listFrom(answer, timeoutMs = 30_000) {
  const { url } = await listen(({ message: { id, method } }, response) => {
    if (id === undefined) return response.writeHead(202).end();
    const member = method === 'initialize' ? '"result":{"protocolVersion":"2025-06-18"}' : answer(id);
    response.end(`{"jsonrpc":"2.0","id":${id},${member}}`);
  });
  const { upstream } = await connect(remote('streamable-http', url, { 'x-api-key': 'hunter22' }));
  return listAll(upstream, 'tools/list', 'tools', timeoutMs);
}

test('250 items in pages of 7 come once each, in order', async () => {
  expect(await listPaged()).toEqual({ names: NAMES, warnings: [] });
});

test('a cursor that repeats ends the list with a warning', async () => {
  expect(await listPaged('--repeat-cursor')).toEqual({
    names: NAMES,
    warnings: [expect.stringContaining('repeated a cursor of tools/list')],
  });
});

test('items keep their source text, malformed ones too', async () => {
  const items = ['{"name":"a", "max":9007199254740993}', '7'];
  expect(await listFrom(() => `"result":{"tools":[${items}],"nextCursor":""}`)).toEqual({ items, warnings: [] });
});

test('null is an empty list, and anything else is no list', async () => {
  expect((await listFrom(() => '"result":{"tools":null,"nextCursor":null}')).items).toEqual([]);
  await expect(listFrom(() => '"result":{"tools":{}}')).rejects.toThrow('no list named "tools"');
});

test('the time limit covers all the pages of an endless list', async () => {
  await expect(listFrom((id) => `"result":{"tools":[],"nextCursor":"${id}"}`, 50)).rejects.toThrow(
    'did not finish tools/list within 50 ms',
  );
});

test("a refusal keeps the server's code and words, but no secret", async () => {
  await expect(listFrom(() => '"error":{"code":-32601,"message":"Not for hunter22"}')).rejects.toMatchObject({
    code: -32601,
    message: 'The server refused tools/list: Not for ***',
  });
});
