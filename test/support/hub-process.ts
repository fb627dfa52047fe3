import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { apiAt, PASSWORD, PASSWORD_HASH } from './api.ts';
import { run, TOOLWAY } from './command.ts';
import type { Storage } from './database.ts';
import { bearer } from './hub.ts';
import { post, STATELESS, toolCall } from './wire.ts';

/** It reaches everything on each hub from `startHubProcess`. */
export const KEY = 'a-key-for-hubs-in-processes';

/** The built hub in a process of its own, with the admin `root` signed in. `node` is the command that runs it. */
export async function startHubProcess(
  storage: Storage,
  config = {},
  { variables = {}, node = [process.execPath] } = {},
) {
  const cwd = storage.dataDir;
  const users = [{ username: 'root', isAdmin: true, password: PASSWORD_HASH }];
  const bearerKeys = [{ name: 'all', token: KEY, accessType: 'all' }, ...(config.bearerKeys ?? [])];
  await writeFile(join(cwd, 'mcp_settings.json'), JSON.stringify({ mcpServers: {}, ...config, users, bearerKeys }));
  const [program, ...flags] = node;
  const command = run(program, [...flags, TOOLWAY, 'start', '--data-dir', cwd], {
    cwd,
    variables: { ...storage.variables, ...variables },
  });
  const url = await command.printed(/running at (\S+)/);
  const { token } = await apiAt(url).post('auth/login', { username: 'root', password: PASSWORD });
  return Object.assign(command, {
    url,
    admin: apiAt(url, token),
    /** One stateless call. */
    call: (name: string, args = {}, path = '/mcp') =>
      post(url + path, toolCall(name, args), { ...bearer(KEY), ...STATELESS }),
    /** The entries of its log at a level. */
    logged: (level: string) =>
      command.stderr.split('\n').flatMap((line) => (line.includes(`"level":"${level}"`) ? [JSON.parse(line)] : [])),
  });
}
