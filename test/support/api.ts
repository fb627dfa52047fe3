import { randomUUID } from 'node:crypto';
import bcrypt from 'bcrypt';
import { request } from 'undici';
import { bearer, startHub, type TestHubOptions } from './hub.ts';
import { post, STATELESS, toolCall } from './wire.ts';

export const PASSWORD = 'a-password-for-tests';
/** A cheap hash, since a real one takes a quarter of a second. */
export const PASSWORD_HASH = bcrypt.hashSync(PASSWORD, 4);

export const inAnHour = () => new Date(Date.now() + 3_600_000).toISOString();

/** A client of the REST API. `send` gives the whole response; the others give its JSON, and throw on a problem. */
export function apiAt(url: string, token?: string) {
  async function send(method: string, path: string, body?: unknown, headers = {}) {
    const response = await request(`${url}/api/v1/${path}`, {
      method,
      headers: {
        ...(token && bearer(token)),
        ...(body !== undefined && { 'content-type': 'application/json' }),
        ...headers,
      },
      body: body === undefined || typeof body === 'string' ? body : JSON.stringify(body),
    });
    const text = Buffer.from(await response.body.arrayBuffer()).toString();
    const json = /[/+]json/.test(String(response.headers['content-type'])) ? JSON.parse(text) : undefined;
    return { status: response.statusCode, headers: response.headers, text, json };
  }
  const must = (method: string) => async (path: string, body?: unknown) => {
    const { status, text, json } = await send(method, path, body);
    if (status >= 400) throw new Error(`${method} ${path} gave ${status}: ${text}`);
    return json;
  };
  return {
    token,
    send,
    get: must('GET'),
    post: must('POST'),
    put: must('PUT'),
    patch: must('PATCH'),
    delete: must('DELETE'),
    items: async (path: string) => (await must('GET')(path)).items,
    /** The problem of a request that must fail. */
    async problem(method: string, path: string, body?: unknown, headers = {}) {
      const response = await send(method, path, body, headers);
      expect(response.headers['content-type']).toMatch(/^application\/problem\+json/);
      return response.json;
    },
  };
}

/** A hub with the admin `root` signed in. `users` are members, and every password is `PASSWORD`. */
export async function startApiHub({ config = {}, users = [], ...options }: TestHubOptions & { users?: string[] } = {}) {
  const all = [{ username: 'root', isAdmin: true }, ...users.map((username) => ({ username }))];
  const withUsers = { mcpServers: {}, ...config, users: all.map((user) => ({ ...user, password: PASSWORD_HASH })) };
  const hub = await startHub({ ...options, config: withUsers });
  const signIn = async (username: string, password = PASSWORD) =>
    apiAt(hub.url, (await apiAt(hub.url).post('auth/login', { username, password })).token);
  const admin = await signIn('root');
  return {
    ...hub,
    signIn,
    admin,
    /** An SDK client with a new key that reaches everything. */
    async client(path = '/mcp') {
      const { token } = await admin.post('keys', { name: randomUUID(), grant: { all: true } });
      return hub.connect(path, bearer(token));
    },
    /** One stateless MCP call with a key. */
    callWith: (key: string, name: string, args = {}, path = '') =>
      post(`${hub.url}/mcp${path}`, toolCall(name, args), { ...bearer(key), ...STATELESS }),
  };
}

/** A server's form, from an entry of the config file. */
export const stdio = ({ command, args }, more = {}) => ({ connection: { type: 'stdio', command, args, ...more } });

export const namesIn = (items) => items.map(({ name }) => name);
