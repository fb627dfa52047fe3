import { callerOf, cleanUp, connect, HUB_ID, listen, remote, replyTo, until } from '../../../test/support/upstreams.ts';

afterEach(cleanUp);

describe.each(['legacy', 'modern'])('toward a %s server', (protocol) => {
  async function start(more, options) {
    const state = { isDeaf: false };
    const server = await listen(({ method, headers, message }, response) => {
      const result = { protocolVersion: '2025-06-18', supportedVersions: ['2026-07-28'] };
      if (method !== 'POST') response.writeHead(405).end();
      else if (headers['x-token'] === 'Bearer expired1') response.writeHead(401).end('No expired1');
      else if (!state.isDeaf) response.end(message.id && replyTo(message.id, result));
    });
    const connection = remote('streamable-http', server.url, { 'X-Token': 'shared' }, { protocol, ...more });
    const opened = await connect(connection, options);
    const headersOf = async (headers) => {
      await opened.call('a', {}, { caller: callerOf({ headers }) });
      return server.requests.findLast(({ message }) => message.method === 'tools/call').headers;
    };
    return { ...server, ...opened, state, headersOf };
  }

  test('every request names the hubs that it has passed', async () => {
    const { headersOf, requests } = await start();
    expect((await headersOf({ 'x-toolway-via': 'aa,bb' }))['x-toolway-via']).toBe(`aa,bb,${HUB_ID}`);
    const others = requests.filter(({ message }) => message.method !== 'tools/call');
    expect(new Set(others.map(({ headers }) => headers['x-toolway-via']))).toEqual(new Set([HUB_ID]));
  });

  test("named headers pass through for their own call alone, and the hub's never do", async () => {
    const withheld = ['Authorization', 'Cookie', 'Host', 'Mcp-Session-Id', 'Content-Type', 'Proxy-Authorization'];
    const { headersOf, output } = await start({ passthroughHeaders: ['X-Token', 'constructor', ...withheld] });
    const sent = Object.fromEntries([...withheld, 'x-unnamed'].map((name) => [name.toLowerCase(), 'private']));
    const headers = await headersOf({ ...sent, 'x-token': 'mine' });
    expect(headers['x-token']).toBe('mine');
    expect(JSON.stringify(headers)).not.toMatch(/private|constructor/);
    expect((await headersOf({}))['x-token']).toBe('shared');
    expect(output.map((line) => line.split(' is not passed through')[0])).toEqual(withheld);
  });

  test("the header that is withheld is the one that holds the hub's keys now", async () => {
    let name = 'X-Key';
    const hub = { id: HUB_ID, credentialHeader: () => name };
    const { headersOf } = await start({ passthroughHeaders: ['Authorization', 'X-Key'] }, { hub });
    const passed = async () => {
      const headers = await headersOf({ authorization: 'a', 'x-key': 'k' });
      return [headers.authorization, headers['x-key']];
    };
    expect(await passed()).toEqual(['a', undefined]);
    name = 'Authorization';
    expect(await passed()).toEqual([undefined, 'k']);
  });

  test("one client's bad token fails its call alone, and is not logged", async () => {
    const { headersOf, output } = await start({ passthroughHeaders: ['X-Token'] });
    await expect(headersOf({ 'x-token': 'Bearer expired1' })).rejects.toThrow('HTTP 401');
    expect((await headersOf({ 'x-token': 'good' }))['x-token']).toBe('good');
    expect(output).toEqual([expect.stringMatching(/It said: "No \*\*\*"/)]);
  });

  test('keep-alive asks again and again, and ends the connection when the answers stop', async () => {
    const { requests, state, upstream } = await start({ enableKeepAlive: true, keepAliveInterval: 10 });
    const method = protocol === 'modern' ? 'server/discover' : 'ping';
    await until(() => requests.filter(({ message }) => message.method === method).length > 3);
    state.isDeaf = true;
    expect((await upstream.closed).message).toContain('stopped answering');
  });
});
