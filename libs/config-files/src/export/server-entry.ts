import { isDeepStrictEqual } from 'node:util';
import {
  connectionSchema,
  serverFieldsSchema,
  type Connection,
  type LibraryConnection,
  type Override,
  type PerUser,
  type Server,
} from '@toolway/servers';
import { prefixesOf } from '../dialects/server-entry.ts';

const STDIO_DEFAULTS = connectionSchema.parse({ type: 'stdio', command: '-' });
const CONNECTION_DEFAULTS = {
  ...connectionSchema.parse({ type: 'auto', url: 'http://-' }),
  ...STDIO_DEFAULTS,
  readyPatterns: [],
};
const DEFAULTS = serverFieldsSchema.parse({ name: '-', connection: STDIO_DEFAULTS });
const INSTANCE_DEFAULTS = { enabled: true, tags: {}, args: [], env: {}, headers: {} };
const OAUTH_DEFAULTS = { grant: 'authorization_code', scopes: [] };
const OPENAPI_DEFAULTS = { operations: [], exceptOperations: [], externalRefs: false };
const FIELD_DEFAULTS = { description: '', required: true, prefix: '' };

/** The fields in which `given` differs from `defaults`. */
export const differences = (given: object, defaults: object): object =>
  Object.fromEntries(
    Object.entries(given).filter(
      ([key, value]) => !isDeepStrictEqual(value, (defaults as Record<string, unknown>)[key]),
    ),
  );

/** As a value of `mcpServers`. `separators` are those under which the file will be read. */
export function serverEntryOf(server: Server, separators: readonly string[]): object {
  const { id, name, connection, instances, perUser, options, tools, prompts, resources, ...rest } = server;
  const prefixes = connection.type === 'library' ? [] : prefixesOf(name, separators);
  const overrides = differences(
    {
      tools: overridesOf(tools, prefixes),
      prompts: overridesOf(prompts, prefixes),
      resources: overridesOf(resources, []),
    },
    DEFAULTS,
  );
  const fields = {
    ...rest,
    instances: instances.map((instance) => differences(instance, INSTANCE_DEFAULTS)),
    perUser: perUser && perUserEntryOf(perUser),
    options: differences(options, DEFAULTS.options),
    // A library's `prompts` and `resources` are its lists.
    ...(connection.type === 'library' ? { overrides } : overrides),
  };
  return { ...connectionEntryOf(connection), ...differences(fields, { ...DEFAULTS, options: {}, overrides: {} }) };
}

function connectionEntryOf(connection: Connection): object {
  const stated = (fields: object): object => differences(fields, CONNECTION_DEFAULTS);
  if (connection.type === 'stdio') return { command: connection.command, ...stated(connection) };
  if (connection.type === 'library') return { ...stated(connection), ...listsOf(connection) };
  const { type, url, openapi, oauth, managedProcess } = connection;
  // With no `args`, its command would be read as a whole command line.
  const program = managedProcess && {
    ...stated(managedProcess),
    command: managedProcess.command,
    args: managedProcess.args,
  };
  return {
    type,
    ...stated(connection),
    url: url || undefined,
    openapi: openapi && differences(openapi, OPENAPI_DEFAULTS),
    oauth: oauth && differences(oauth, OAUTH_DEFAULTS),
    managedProcess: program,
  };
}

const listsOf = ({ prompts, resources }: LibraryConnection): object => ({
  prompts: prompts.map((prompt) =>
    differences(
      { ...prompt, arguments: prompt.arguments.map((one) => differences(one, { required: false })) },
      { arguments: [] },
    ),
  ),
  resources: resources.map((resource) => differences(resource, { mimeType: 'text/plain' })),
});

function perUserEntryOf({ oauth, headers, env }: PerUser): object {
  const stated = (fields: object[]): object[] => fields.map((field) => differences(field, FIELD_DEFAULTS));
  return differences({ oauth, headers: stated(headers), env: stated(env) }, { oauth: false, headers: [], env: [] });
}

const overridesOf = (overrides: Record<string, Override>, prefixes: readonly string[]): object =>
  Object.fromEntries(
    Object.entries(overrides).map(([name, override]) => {
      const exact = prefixes.some((prefix) => name.startsWith(prefix)) || undefined;
      return [name, { ...override, exact }];
    }),
  );
