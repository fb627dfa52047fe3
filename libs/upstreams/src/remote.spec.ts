import { cleanUp, connect, failureOf, FIXTURE, listen, remote, serve } from '../../../test/support/upstreams.ts';

afterEach(cleanUp);

describe.each(['streamable-http', 'sse', 'auto'])('a failure to connect by %s', (type) => {
  test('asks for credentials on a 401, and shows none', async () => {
    const { url, requests } = await listen(({ url, headers }, response) =>
      response.writeHead(401).end(`No ${headers.authorization.slice(7)}\n  for ${url}`),
    );
    const connection = remote(type, `${url}/s/0123456789abcdefghijkl/mcp?key=abcd`, {
      Authorization: 'Bearer hunter22',
    });
    expect(await failureOf(connection)).toBe(
      'The server answered HTTP 401 Unauthorized. It said: "No *** for /s/***/mcp?key=***". Check the credentials in "headers".',
    );
    // One for each era that the transport has.
    expect(requests).toHaveLength(type === 'sse' ? 1 : 2);
  });

  test('points at the address on a 404', async () => {
    const { url } = await listen((_, response) => response.writeHead(404).end('<html>Not found</html>'));
    expect(await failureOf(remote(type, url))).toBe(
      'The server answered HTTP 404 Not Found. Check the path in "url", and "type".',
    );
  });

  test('tells a web page from an MCP server', async () => {
    const { url } = await listen((_, response) => response.writeHead(200, { 'content-type': 'text/html' }).end('<p>'));
    expect(await failureOf(remote(type, url))).toContain('(text/html) held no MCP reply');
  });

  test('names TLS when the server speaks plain HTTP', async () => {
    const { url } = await listen((_, response) => response.end());
    expect(await failureOf(remote(type, url.replace('http', 'https')))).toContain('Check that it serves https.');
  });

  test('names a redirect to another origin, which gets no request', async () => {
    const other = await listen((_, response) => response.end());
    const { url } = await listen((_, response) => response.writeHead(307, { location: `${other.url}/mcp` }).end());
    expect(await failureOf(remote(type, url))).toContain(`redirects (HTTP 307) to ${other.url}/mcp`);
    expect(other.requests).toEqual([]);
  });

  test('names a loop of redirects', async () => {
    const { url } = await listen((_, response) => response.writeHead(307, { location: '/again' }).end());
    expect(await failureOf(remote(type, url))).toContain('redirects in a loop');
  });

  test('names a variable that leaves no address', async () => {
    expect(await failureOf(remote(type, '${WHERE}'), { variables: { WHERE: 'nonsense' } })).toContain(
      '"url" is not an http:// or https:// address',
    );
  });
});

test('auto gives both causes when they differ', async () => {
  const { url } = await listen(({ method }, response) => response.writeHead(method === 'POST' ? 405 : 503).end());
  expect(await failureOf(remote('auto', url))).toMatch(/^As Streamable HTTP: .*405.* As SSE: .*503/);
});

test('auto does not try SSE on a server that is failing', async () => {
  const { url, requests } = await listen((_, response) => response.writeHead(503).end());
  expect(await failureOf(remote('auto', url))).toContain('HTTP 503');
  expect(requests.map(({ method }) => method)).toEqual(['POST', 'POST']);
});

test('a redirect within the origin is followed once, with the credentials of the address', async () => {
  const { url, requests } = await listen(({ url, message: { id } }, response) => {
    if (url === '/mcp') return response.writeHead(307, { location: '/mcp/' }).end();
    response.end(id && JSON.stringify({ jsonrpc: '2.0', id, result: { protocolVersion: '2025-06-18' } }));
  });
  await (await connect(remote('streamable-http', `${url.replace('//', '//me:p%40ss@')}/mcp`))).call('a');
  const redirected = requests.filter((request) => request.url === '/mcp');
  expect(redirected.map(({ message }) => message.method)).toEqual(['server/discover', 'initialize']);
  expect(new Set(requests.map(({ headers }) => headers.authorization))).toEqual(new Set([`Basic ${btoa('me:p@ss')}`]));
});

test('a loopback server is reached without the proxy', async () => {
  const proxy = await listen((_, response) => response.writeHead(502).end());
  const { url } = await serve(FIXTURE, '--http');
  const { text } = await connect(remote('streamable-http', url), { variables: { HTTP_PROXY: proxy.url } });
  expect([await text('echo', { text: 'direct' }), proxy.requests]).toEqual(['direct', []]);
});

test('an SSE server cannot have its messages sent to another origin', async () => {
  const other = await listen((_, response) => response.end());
  const { url } = await listen((_, response) =>
    response.writeHead(200, { 'content-type': 'text/event-stream' }).write(`event: endpoint\ndata: ${other.url}/m\n\n`),
  );
  expect(await failureOf(remote('sse', url))).toContain(`another origin (${other.url})`);
  expect(other.requests).toEqual([]);
});

test('the end of an SSE stream closes the connection', async () => {
  const { url, stop } = await serve(FIXTURE, '--sse');
  const { upstream } = await connect(remote('sse', url));
  await stop();
  expect((await upstream.closed).message).toContain('event stream');
});
