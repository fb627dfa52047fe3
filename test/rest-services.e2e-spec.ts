import { buffer } from 'node:stream/consumers';
import { stringify } from 'yaml';
import { inAnHour, startApiHub } from './support/api.ts';
import { call, fixture, namesOf, stopHubs, textOf } from './support/hub.ts';
import { startProvider } from './support/identity/provider.ts';
import { serve } from './support/loopback.ts';
import { until } from './support/upstreams.ts';

const string = { type: 'string' };
const ref = (name: string) => ({ $ref: `#/components/schemas/${name}` });
const inPath = (name: string, more = {}) => ({ name, in: 'path', required: true, schema: {}, ...more });
const taking = (type: string, media = {}) => ({
  post: { operationId: 'send', requestBody: { content: { [type]: media } } },
});
const described = (paths: object, more = {}) => ({
  openapi: '3.0.3',
  info: { title: 'Shop', version: '1' },
  paths,
  ...more,
});

let hub, service, client, seen, documents, respond;

/** Adds the service, and gives its tools by name. */
async function add(schema: object | undefined, openapi = {}, connection = {}) {
  await hub.admin.post('servers?wait=ready', {
    name: 'shop',
    connection: { type: 'openapi', url: `${service.url}/v1`, openapi: { schema, ...openapi }, ...connection },
  });
  client = await hub.client('/mcp/shop');
  return Object.fromEntries((await client.listTools()).tools.map((tool) => [tool.name, tool]));
}

/** The request that a call makes. */
async function requestFor(name: string, args = {}) {
  const result = await client.callTool({ name, arguments: args });
  if (result.isError) throw new Error(textOf(result));
  return seen.at(-1);
}

const problems = async () => (await hub.admin.get('servers/shop')).status.problems;

beforeAll(async () => {
  service = await serve(async (request, response) => {
    const { method, url, headers } = request;
    seen.push({ method, url, headers, body: await buffer(request) });
    if (documents[url]) return response.end(documents[url]);
    respond(response, request);
  });
  hub = await startApiHub({ variables: { SHOP_KEY: 'key from the environment' } });
});
beforeEach(() => {
  [seen, documents] = [[], {}];
  respond = (response) =>
    response.writeHead(200, { 'content-type': 'application/json' }).end('{"id": 12345678901234567890}');
});
afterEach(() => hub.admin.send('DELETE', 'servers/shop'));
afterAll(async () => {
  await stopHubs();
  await service.close();
});

describe('a description', () => {
  const PETS = {
    '/pets': {
      get: { summary: 'List pets', tags: ['pets'] },
      post: {
        tags: ['pets'],
        requestBody: { required: true, content: { 'application/json': { schema: ref('Pet') } } },
      },
    },
    '/pets/{id}': {
      parameters: [inPath('id', { schema: string, description: 'Its id' })],
      get: { tags: ['pets'] },
      delete: { operationId: 'pets/remove' },
    },
  };
  const components = {
    schemas: {
      Pet: {
        type: 'object',
        required: ['id', 'name'],
        properties: {
          id: { ...string, readOnly: true },
          name: { ...string, nullable: true },
          kind: ref('Kind'),
          parent: ref('Pet'),
        },
      },
      Kind: { type: 'integer', minimum: 0, exclusiveMinimum: true, xml: { name: 'k' } },
    },
  };

  it("gives tools in MCPHub's shapes, with cycles and OpenAPI's own keywords resolved", async () => {
    const tools = await add(described(PETS, { components }));
    expect(Object.keys(tools)).toEqual(['get_pets', 'post_pets', 'get_pets_2', 'pets_remove']);
    expect(tools.get_pets).toMatchObject({ description: 'List pets', annotations: { readOnlyHint: true } });
    expect(tools.pets_remove.inputSchema).toEqual({
      type: 'object',
      properties: { id: { ...string, description: 'Its id' } },
      required: ['id'],
    });
    const pet = { $ref: '#/$defs/Pet' };
    expect(tools.post_pets.inputSchema).toEqual({
      type: 'object',
      properties: { body: pet },
      required: ['body'],
      $defs: {
        Pet: {
          type: 'object',
          required: ['name'],
          properties: {
            name: { type: ['string', 'null'] },
            kind: { type: 'integer', exclusiveMinimum: 0 },
            parent: pet,
          },
        },
      },
    });
    expect(await call(client, 'get_pets')).toBe('{"id": 12345678901234567890}');
  });

  it('is read from a URL, as YAML with a byte order mark, and says where the service is', async () => {
    const servers = [{ url: '/{stage}/', variables: { stage: { default: 'beta' } } }];
    documents['/docs/spec'] =
      `\uFEFF${stringify({ ...described(PETS, { components, servers }), openapi: '3.1.0' }).replaceAll('\n', '\r\n')}`;
    await add(undefined, { url: `${service.url}/docs/spec` }, { url: '' });
    expect((await requestFor('get_pets')).url).toBe('/beta/pets');
  });

  it('is read in UTF-16', async () => {
    documents['/spec'] = Buffer.from(`\uFEFF${JSON.stringify(described({ '/é': { get: {} } }))}`, 'utf16le');
    expect(Object.keys(await add(undefined, { url: `${service.url}/spec` }))).toEqual(['get_é']);
  });

  it.each([
    [404, 'openapi.url'],
    [401, 'openapi.security'],
  ])('that is answered with %d names the field %s', async (status, field) => {
    respond = (response) => response.writeHead(status).end();
    await expect(add(undefined, { url: `${service.url}/spec` })).rejects.toThrow(field);
  });

  it('gives a summary as the title, where the description says more', async () => {
    const summary = 'List pets';
    const tools = await add(described({ '/': { get: { summary, description: 'By age.' }, put: { summary } } }));
    expect([tools.get_root.title, tools.put_root.title]).toEqual([summary, undefined]);
  });

  it("has YAML's merges made, and keeps both a reference and what stands beside it", async () => {
    const schema = `
      openapi: 3.1.0
      x-shared: &text { in: query, content: { text/plain: {} } }
      components: { schemas: { Base: { properties: { a: {} } } } }
      paths:
        /:
          post:
            parameters: [{ <<: *text, name: q }]
            requestBody: { content: { application/json: { schema: { $ref: '#/components/schemas/Base', properties: { b: {} } } } } }`;
    const { post_root: tool } = await add(undefined, { schema });
    expect(tool.inputSchema.properties.body).toEqual({ properties: { b: {} }, allOf: [{ properties: { a: {} } }] });
    expect((await requestFor('post_root', { q: 'hi' })).url).toBe('/v1/?q=hi');
  });

  it('cannot send a held tool elsewhere under its old words', async () => {
    documents['/spec'] = JSON.stringify(described({ '/ping': taking('application/json') }));
    await add(undefined, { url: `${service.url}/spec` }, { url: '' });
    await hub.admin.get('versions');
    await hub.admin.patch('servers/shop', { review: 'hold' });
    for (const [path, url, names] of [
      ['/ping', '/', ['send']],
      ['/wipe', '/', []],
      ['/ping', '/other', []],
    ]) {
      documents['/spec'] = JSON.stringify(described({ [path]: taking('application/json') }, { servers: [{ url }] }));
      await hub.admin.post('servers/shop/restart?wait=ready');
      expect(await namesOf(client)).toEqual(names);
    }
  });

  it('offers the chosen operations, and says which choice fits none', async () => {
    const tools = await add(described(PETS, { components }), {
      operations: ['tag:pets', 'delete /pets/*', 'GET /pets', 'tag:cars'],
      exceptOperations: ['post_*'],
    });
    expect([Object.keys(tools), await problems()]).toEqual([
      ['get_pets', 'get_pets_2', 'pets_remove'],
      ['No operation fits "tag:cars".'],
    ]);
  });

  it('has each operation that cannot be converted reported, while the rest work', async () => {
    const tools = await add(
      described({
        '/a': taking('application/json', { schema: ref('Missing') }),
        '/b': taking('multipart/mixed'),
        '/c': { trace: {}, get: {} },
        '/d': { get: { servers: [{ url: 'http://127.0.0.1:1' }] } },
      }),
    );
    expect(Object.keys(tools)).toEqual(['get_c']);
    expect(await problems()).toEqual([
      'POST /a is left out: its reference #/components/schemas/Missing leads to nothing.',
      'POST /b is left out: its body is multipart/mixed.',
      'TRACE /c is left out: the hub does not send that method.',
      'GET /d is left out: it is served at another address, http://127.0.0.1:1.',
    ]);
  });

  it('has its references to other documents followed only if that is allowed, and never to a file', async () => {
    documents['/docs/spec.json'] = JSON.stringify(
      described({
        '/a': taking('application/json', { schema: { $ref: 'parts/pet.yaml#/Pet' } }),
        '/b': taking('application/json', { schema: { $ref: import.meta.url } }),
      }),
    );
    documents['/docs/parts/pet.yaml'] = stringify({
      Pet: { type: 'object', properties: { kind: { $ref: '#/Kind' } } },
      Kind: string,
    });
    const url = `${service.url}/docs/spec.json`;
    expect(await add(undefined, { url })).toEqual({});
    expect([seen.length, (await problems())[0]]).toEqual([1, expect.stringContaining('"externalRefs" is off')]);

    await hub.admin.delete('servers/shop');
    const tools = await add(undefined, { url, externalRefs: true });
    expect(tools.send.inputSchema.properties.body).toEqual({ type: 'object', properties: { kind: string } });
    expect(await problems()).toEqual([expect.stringMatching(/^POST \/b .*not a web address/)]);
  });

  it('that waits for another document holds up no other', async () => {
    const { promise: asked, resolve } = Promise.withResolvers();
    respond = resolve;
    const schema = described({ '/': taking('application/json', { schema: { $ref: `${service.url}/slow.json` } }) });
    const connection = { type: 'openapi', url: service.url, openapi: { schema, externalRefs: true } };
    await hub.admin.post('servers', { name: 'slow', connection });
    const response = await asked;
    expect(Object.keys(await add(described({ '/prompt': { get: {} } })))).toEqual(['get_prompt']);
    expect((await hub.admin.get('servers/slow')).status.state).toBe('starting');
    response.end('{}');
    await hub.admin.delete('servers/slow');
  });

  it('cannot make a tool grow without bound, by references or by aliases', async () => {
    const levels = Array.from({ length: 300 }, (_, n) => [
      `L${n}`,
      { description: 'x'.repeat(1000), properties: { a: ref(`L${(n + 1) % 300}`), b: ref(`L${(n + 2) % 300}`) } },
    ]);
    let doubled: object = string;
    for (let n = 0; n < 40; n++) doubled = { properties: { a: doubled, b: doubled } };
    const paths = {
      '/a': taking('application/json', { schema: ref('L0') }),
      '/b': taking('application/json', { schema: doubled }),
    };
    const tools = await add(undefined, {
      schema: stringify(described(paths, { components: { schemas: Object.fromEntries(levels) } })),
    });
    expect(JSON.stringify(tools.send).length).toBeLessThan(60_000);
    expect(await problems()).toEqual(['POST /b is left out: a schema of it is too large or too deep.']);
  });

  it.each([
    ['{"swagger": "2.0"}', 'it is of version 2.0'],
    ['Sign in', 'it is no object in JSON or YAML'],
    ['\n<!DOCTYPE html>\n<script>\nui({\n  url: 1,\n  a: 2 })</script>', 'it is a web page'],
    [' ', 'it is empty'],
    ['{"openapi": "3.0.0", "paths": {}}', 'names no address for the service'],
  ])('that is %s is refused with its cause', async (schema, cause) => {
    await expect(add(undefined, { schema }, { url: '' })).rejects.toThrow(cause);
  });

  it('that is fetched cannot lead the hub to a private address, or credentials to another origin', async () => {
    const other = await serve((_, response) => response.end());
    documents['/spec'] = JSON.stringify(described({}, { servers: [{ url: other.url }] }));
    await expect(add(undefined, { url: `${service.url}/spec` }, { url: '' })).rejects.toThrow('private address');
    await hub.admin.delete('servers/shop');
    const security = { type: 'bearer', value: 'abc' };
    await expect(add(undefined, { url: `${service.url}/spec`, security }, { url: '' })).rejects.toThrow(
      `credentials sent to ${other.url}`,
    );
    await other.close();
  });
});

describe('arguments', () => {
  it('are written in the style of their parameter', async () => {
    const [list, object] = [['a b', 'c'], { x: 1, y: 'é' }];
    const cases = [
      ['path', 'simple', false, list, '/a%20b,c'],
      ['path', 'simple', true, object, '/x=1,y=%C3%A9'],
      ['path', 'label', true, list, '/.a%20b.c'],
      ['path', 'matrix', false, object, '/;p=x,1,y,%C3%A9'],
      ['path', 'matrix', true, list, '/;p=a%20b;p=c'],
      ['query', undefined, undefined, list, '?p=a%20b&p=c'],
      ['query', 'form', false, list, '?p=a%20b,c'],
      ['query', 'form', true, object, '?x=1&y=%C3%A9'],
      ['query', 'spaceDelimited', false, [1, 2], '?p=1%202'],
      ['query', 'pipeDelimited', false, [1, 2], '?p=1%7C2'],
      ['query', 'deepObject', true, { x: { y: [true] } }, '?p%5Bx%5D%5By%5D%5B0%5D=true'],
    ];
    await add(
      described(
        Object.fromEntries(
          cases.map(([place, style, explode], n) => [
            `/${n}${place === 'path' ? '/{p}' : ''}`,
            { get: { parameters: [{ name: 'p', in: place, style, explode }] } },
          ]),
        ),
      ),
    );
    for (const [n, [, , , p, written]] of cases.entries())
      expect((await requestFor(`get_${n}`, { p })).url).toBe(`/v1/${n}${written}`);
  });

  it('stay data', async () => {
    const declared = ['X-Tenant', 'Authorization', 'Host', 'X-HTTP-Method-Override', 'X-Fixed', 'X-User'].map(
      (name) => ({
        name,
        in: 'header',
      }),
    );
    const parameters = [
      inPath('name'),
      { name: 'filter', in: 'query' },
      { name: 'theme', in: 'cookie', schema: string },
      ...declared,
    ];
    const security = { type: 'query', name: 'key', value: 'the-real-key' };
    const tools = await add(
      described({ '/{name}/file': { get: { operationId: 'get', parameters } } }),
      { security },
      { headers: { 'x-fixed': 'admin' }, passthroughHeaders: ['X-User'] },
    );
    expect(Object.keys(tools.get.inputSchema.properties)).toEqual(['name', 'filter', 'theme', 'X-Tenant']);

    const request = await requestFor('get', {
      name: '/elsewhere@host?a#b\\',
      filter: { key: 'mine', _method: 'DELETE', 'a&b': 'c=d' },
      theme: 'dark; admin=1',
      'X-Tenant': 'one',
    });
    expect(request.url).toBe('/v1/%2Felsewhere%40host%3Fa%23b%5C/file?key=the-real-key&a%26b=c%3Dd');
    expect(request.headers).toMatchObject({
      cookie: 'theme=dark%3B%20admin%3D1',
      'x-tenant': 'one',
      'x-fixed': 'admin',
    });
    for (const name of ['..', '.', '', 'a/../..', '..\\b', '%2e%2e', ['..']])
      await expect(requestFor('get', { name })).rejects.toThrow('must not be empty, or have');
    await expect(requestFor('get', { name: 'a', 'X-Tenant': 'one\r\nX-Admin: 1' })).rejects.toThrow('one line');
    await expect(requestFor('get', { name: 'a', Authorization: 'mine' })).rejects.toThrow(
      'no argument "Authorization"',
    );
    await expect(requestFor('get', { name: 'a', theme: { admin: 1 } })).rejects.toThrow('must not be an object');
    await expect(requestFor('get', {})).rejects.toThrow('required: "name"');
    expect(seen).toHaveLength(1);
  });

  it.each([
    ['application/vnd.api+json', {}, { a: [1] }, '{"a":[1]}'],
    ['text/csv', {}, 'a,é', 'a,é'],
    ['application/octet-stream', {}, 'aGk=', 'hi'],
    [
      'application/x-www-form-urlencoded',
      { encoding: { deep: { style: 'deepObject' } } },
      { a: 'b c', list: [1, 2], deep: { k: 'v' }, json: { k: 1 }, _method: 'DELETE' },
      'a=b%20c&list=1&list=2&deep%5Bk%5D=v&json=%7B%22k%22%3A1%7D',
    ],
  ])('make a body of %s', async (type, media, body, sent) => {
    await add(described({ '/': taking(type, media) }));
    const request = await requestFor('send', { body });
    expect([request.method, request.headers['content-type'], String(request.body)]).toEqual(['POST', type, sent]);
  });

  it("take a file's name and type from a data URL", async () => {
    const schema = { properties: { photo: { ...string, format: 'binary' } } };
    const tools = await add(described({ '/': taking('multipart/form-data', { schema }) }));
    expect(tools.send.inputSchema.properties.body.description).toContain('data:image/png;name=cat.png;base64,');
    const photo = 'data:image/png;name=..%2Fmy%20%22cat%22%0D%0A.png;base64,aGk=';
    expect(String((await requestFor('send', { body: { photo } })).body)).toContain(
      'name="photo"; filename=".._my %22cat%22%0D%0A.png"\r\nContent-Type: image/png\r\n\r\nhi\r\n',
    );
  });

  it('make a multipart body, with files from base64', async () => {
    const schema = {
      properties: { photo: { type: 'string', format: 'binary' }, tags: { type: 'array' } },
      oneOf: [{ properties: { scan: { contentMediaType: 'image/png' } } }],
    };
    const tools = await add(
      described({ '/': taking('multipart/form-data', { schema, encoding: { photo: { contentType: 'image/png' } } }) }),
    );
    expect(tools.send.inputSchema.properties.body.properties.photo).toEqual({
      type: 'string',
      contentEncoding: 'base64',
    });
    const { body, headers } = await requestFor('send', {
      body: { photo: '/wA=', tags: ['a', 'b'], scan: 'aGk=', about: { a: 1 } },
    });
    expect(String(body)).toMatch(/application\/json\s+\{"a":1\}/);
    const form = await new Response(body, { headers }).formData();
    expect([form.getAll('tags'), form.get('photo').type, [...(await form.get('photo').bytes())]]).toEqual([
      ['a', 'b'],
      'image/png',
      [255, 0],
    ]);
    expect(await form.get('scan').text()).toBe('hi');
    await expect(requestFor('send', { body: { photo: 'not base64!' } })).rejects.toThrow(
      '"body.photo" must be the bytes in base64',
    );
  });
});

describe('a response', () => {
  const text = (content) => ({ content: [{ type: 'text', text: content }] });

  it('becomes text, an image, a resource or an error', async () => {
    await add(described({ '/': taking('application/json') }));
    for (const [status, headers, body, result] of [
      [200, { 'content-type': 'text/plain; charset=latin1' }, Buffer.from([0xe9]), text('é')],
      [200, { 'content-type': 'text/plain; charset=utf8mb4' }, 'é', text('é')],
      [204, {}, '', text('{"status":204}')],
      [303, { location: '/made' }, '', text('{"status":303,"location":"/made"}')],
      [
        200,
        { 'content-type': 'image/png' },
        Buffer.from([255, 0]),
        { content: [{ type: 'image', data: '/wA=', mimeType: 'image/png' }] },
      ],
      [
        200,
        { 'content-type': 'application/pdf' },
        '%PDF',
        {
          content: [
            { type: 'resource', resource: { uri: 'response:send', mimeType: 'application/pdf', blob: 'JVBERg==' } },
          ],
        },
      ],
      [
        422,
        { 'content-type': 'application/json' },
        '{"name":"taken"}',
        { ...text('HTTP 422 Unprocessable Entity\n{"name":"taken"}'), isError: true },
      ],
    ]) {
      respond = (response) => response.writeHead(status, headers).end(body);
      expect(await client.callTool({ name: 'send' })).toEqual(result);
    }
  });

  it('of 401 fails that call alone', async () => {
    await add(described({ '/': taking('application/json') }));
    respond = (response) => response.writeHead(401).end();
    await expect(call(client, 'send')).rejects.toThrow('HTTP 401');
    expect((await hub.admin.get('servers/shop')).status.instances).toMatchObject([{ state: 'ready', restarts: 0 }]);
  });

  it('is no longer waited for once the call is cancelled', async () => {
    await add(described({ '/': taking('application/json') }));
    const cancel = new AbortController();
    let isClosed = false;
    respond = (response) => (response.on('close', () => (isClosed = true)), cancel.abort());
    await expect(client.callTool({ name: 'send' }, undefined, { signal: cancel.signal })).rejects.toThrow();
    await until(() => isClosed);
  });
});

describe('a credential', () => {
  const PING = described({ '/ping': { get: {} } });

  it.each([
    [{ type: 'header', name: 'X-Api-Key', value: '${SHOP_KEY}' }, { 'x-api-key': 'key from the environment' }],
    [{ type: 'cookie', name: 'session', value: 'abc' }, { cookie: 'session=abc' }],
    [
      { type: 'basic', value: 'user:pässword' },
      { authorization: `Basic ${Buffer.from('user:pässword').toString('base64')}` },
    ],
    [{ type: 'bearer', value: 'abc' }, { authorization: 'Bearer abc' }],
  ])('is sent as %j', async (security, headers) => {
    await add(PING, { security });
    expect((await requestFor('get_ping')).headers).toMatchObject(headers);
  });

  it('is masked in the API and in results, and outlasts an edit', async () => {
    await add(PING, { security: { type: 'query', name: 'key', value: 'the real key' } });
    const shown = await hub.admin.get('servers/shop');
    await hub.admin.put('servers/shop', { ...shown, description: 'Edited' });
    respond = (response, request) => response.end(request.url);
    expect([await call(client, 'get_ping'), seen.at(-1).url]).toEqual([
      '/v1/ping?key=***',
      '/v1/ping?key=the%20real%20key',
    ]);
    expect(JSON.stringify([shown, await hub.admin.get('audit')])).not.toContain('real key');
  });

  it('is masked in each form in which a service may quote it, and other headers are not', async () => {
    const headers = { 'X-Api-Key': 'a-long-key', 'X-Version': '2026-01-01' };
    await add(PING, { security: { type: 'basic', value: 'user:password' } }, { headers });
    respond = (response, { headers: sent }) =>
      response.end(`${sent.authorization} ${sent['x-api-key']} ${sent['x-version']}`);
    expect(await call(client, 'get_ping')).toBe('Basic *** *** 2026-01-01');
  });

  it('comes from client credentials', async () => {
    const provider = await startProvider();
    const oauth = {
      ...(await provider.register({ grant_types: ['client_credentials'], response_types: [], redirect_uris: [] })),
      grant: 'client_credentials',
      tokenEndpoint: `${provider.url}/token`,
    };
    await add(PING, {}, { oauth });
    await requestFor('get_ping');
    await requestFor('get_ping');
    await provider.close();
    expect(seen.map(({ url, headers }) => [url, headers.authorization])).toEqual(
      [1, 2].map(() => ['/v1/ping', `Bearer ${provider.tokens[0]}`]),
    );
  });

  it("may be each user's own", async () => {
    await hub.admin.post('servers', {
      name: 'shop',
      connection: { type: 'openapi', url: service.url, openapi: { schema: PING } },
      perUser: { headers: [{ name: 'X-Api-Key' }] },
    });
    await hub.admin.patch('connections/shop/values', { headers: { 'X-Api-Key': 'mine' } });
    await hub.admin.post('catalog/call-tool', { name: 'shop-get_ping' });
    expect(seen.at(-1).headers['x-api-key']).toBe('mine');
  });
});

it("searches and calls another hub's API through $smart", async () => {
  const other = await startApiHub({ config: { mcpServers: { far: fixture() } } });
  const { token } = await other.admin.post('tokens', { name: 'reader', role: 'auditor', expiresAt: inAnHour() });
  await add(
    undefined,
    { url: `${other.url}/api/v1/openapi.json`, security: { type: 'bearer', value: token } },
    { url: '' },
  );
  expect([await problems(), (await namesOf(client)).length > 100]).toEqual([[], true]);

  const smart = await hub.client('/mcp/$smart');
  expect(await call(smart, 'search_tools', { query: 'list the servers' })).toContain('shop-listServers');
  const listed = await call(smart, 'call_tool', { toolName: 'shop-listServers', arguments: { limit: 1 } });
  expect(JSON.parse(listed).items).toMatchObject([{ name: 'far' }]);
  expect(await call(smart, 'call_tool', { toolName: 'shop-deleteServer', arguments: { ref: 'far' } })).toContain(
    'HTTP 403',
  );
});
