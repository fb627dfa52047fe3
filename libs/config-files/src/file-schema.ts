// Describes our format for editors. The dialect reads it, more leniently, and checks with the same field schemas.
import { callLimitsSchema, timeSchema } from '@toolway/access';
import { keySchema, teamSchema, userSchema } from '@toolway/auth';
import { groupSchema } from '@toolway/groups';
import { connectionSchema, promptSchema, resourceSchema, serverFieldsSchema } from '@toolway/servers';
import { settingsSchema } from '@toolway/settings';
import { z } from 'zod';
import { accessTypeSchema, keyKindSchema } from './dialects/access-sections.ts';
import { keyPlaceSchema } from './dialects/identity/openapi-security.ts';
import { LIBRARY_NAME } from './dialects/library.ts';
import { visibilitySchema } from './dialects/mcp-settings.ts';
import { EXPANDED, RESPELLED } from './dialects/system-config.ts';

type Shape = Record<string, z.ZodType>;

const HINTS: Record<string, string> = {
  type: 'How it is reached. A "url" with no type is tried as Streamable HTTP, then as SSE.',
  command: 'The program of a stdio server.',
  env: 'Variables for its process. ${NAME} is a variable of the hub.',
  url: 'The address of a remote server. Of a REST service, the base of its paths; in "openapi", that of its description.',
  openapi: 'The description of a REST service, and which of its operations become tools.',
  operations: 'Each is a name, "tag:<tag>" or "<METHOD> <path>", in which "*" stands for any text.',
  externalRefs: 'Follows references to other documents.',
  review: 'What becomes of a definition that is new or has changed.',
  overrides: "Of a library's prompts and resources.",
  rules: 'They take in servers by their tags. The first that fits a server counts.',
  toolPatterns: 'Selects tools by patterns, in which "*" stands for any text.',
  exceptTools: 'Names and patterns of tools to leave out.',
  literal: 'Takes ${NAME} and $NAME as plain text.',
  inheritEnv: "More of the hub's variables to pass on: their names, or true for all.",
  oauth: 'How the hub signs in to it, as far as the hub cannot find that out.',
  perUser: 'What each user brings to it: a sign-in, headers, or variables for a process of their own.',
  managedProcess: 'A process to start before connecting to "url".',
  passthroughHeaders: "Headers of a client's request to copy to the server.",
  maxConcurrency: 'How many calls may run at once on each instance.',
  instances: 'Several copies of the server.',
  startOnDemand: 'Runs it only from a call until it has been idle for idleTimeoutMs.',
  isolation: '"session" gives each client a copy of its own.',
  options: 'Time limits, in milliseconds.',
  pinnedTools: 'Listed beside the meta-tools.',
  visibility: '"public" grants it to all users of this file.',
  password: 'A bcrypt hash.',
  identity: 'Who they are at the provider of single sign-on.',
  providerGroups: "The identity provider's groups whose users are members.",
  grant: 'The groups and servers that it may reach.',
  mode: '"all" lists every tool; "smart" and "browse" list tools that lead to the others.',
};

const SPELLINGS = {
  type: ['transport', 'transportType'],
  url: ['serverUrl', 'baseUrl', 'httpUrl'],
  cwd: ['working_directory'],
  enabled: ['isActive'],
  disabledTools: ['excludeTools', 'disabled_tools'],
  includeTools: ['enabled_tools'],
} as const;

/** Only these keys, of which it needs the `required`. */
const only = (shape: Shape, ...required: string[]) =>
  z.strictObject(
    Object.fromEntries(
      Object.entries(shape).map(([key, schema]) => {
        const field = required.includes(key) ? schema : schema.optional();
        return [key, HINTS[key] ? field.describe(HINTS[key]) : field];
      }),
    ),
  );

const names = z.array(z.string());
const scalar = z.union([z.string(), z.number(), z.boolean()]);
const texts = { args: z.array(scalar), env: z.record(z.string(), scalar) };
const limits = only(callLimitsSchema.unwrap().shape).meta({ id: 'Limits' });
const grant = only({ all: z.boolean(), groups: names, servers: names }).meta({ id: 'Grant' });

const listed = { id: z.string(), enabled: z.boolean() };
const argument = only({ name: z.string(), title: z.string(), description: z.string(), required: z.boolean() }, 'name');
const prompts = z
  .array(only({ ...promptSchema.shape, ...listed, arguments: z.array(argument) }, 'name', 'template'))
  .meta({ id: 'Prompts' });
const resources = z.array(only({ ...resourceSchema.shape, ...listed }, 'uri', 'content')).meta({ id: 'Resources' });

function openApiSchema(): z.ZodType {
  const { security, ...fields } = connectionSchema.options[1].shape.openapi.unwrap().shape;
  const text = z.string();
  const client = { clientId: text, clientSecret: text, scopes: names, token: text };
  const mcpHubs = {
    type: z.enum(['none', 'apiKey', 'http', 'oauth2', 'openIdConnect']),
    apiKey: only({ name: text, in: keyPlaceSchema, value: text }, 'name', 'in', 'value'),
    http: only({ scheme: z.enum(['basic', 'bearer']), bearerFormat: text, credentials: text }, 'scheme', 'credentials'),
    oauth2: only({ ...client, tokenUrl: text, expiresAt: z.number() }),
    openIdConnect: z.strictObject({ ...client, url: text }).partial(),
  };
  return only({
    ...fields,
    version: text,
    passthroughHeaders: names,
    security: z.union([
      z.strictObject(security.unwrap().shape),
      z.strictObject(mcpHubs).partial().required({ type: true }),
    ]),
  });
}

function serverSchema(): z.ZodType {
  const [stdio, remote] = connectionSchema.options;
  const { name, connection, ...fields } = serverFieldsSchema.shape;
  const override = only({ ...fields.tools.unwrap().out.valueType.shape, exact: z.boolean() });
  const overrides = z.record(z.string(), z.union([z.boolean(), override])).meta({ id: 'Overrides' });
  const shape = {
    ...stdio.shape,
    ...remote.shape,
    ...fields,
    ...texts,
    type: z.enum(['stdio', 'streamable-http', 'http', 'streamableHttp', 'sse', 'auto', 'openapi', 'library']),
    openapi: openApiSchema(),
    oauth: z.strictObject(remote.shape.oauth.unwrap().shape),
    perUser: z.strictObject(fields.perUser.unwrap().shape),
    managedProcess: only({ ...remote.shape.managedProcess.unwrap().shape, ...texts }, 'command'),
    instances: z.array(only({ ...fields.instances.unwrap().element.shape, ...texts })),
    options: only(fields.options.unwrap().shape),
    limits,
    tools: overrides.describe('Overrides by name. "*" stands for all others.'),
    prompts: z.union([overrides, prompts]),
    resources: z.union([overrides, resources]),
    overrides: only({ tools: overrides, prompts: overrides, resources: overrides }),
    disabledTools: names,
    includeTools: names,
    disabled: z.boolean(),
    perSessionClient: z.boolean(),
    owner: z.string(),
    visibility: visibilitySchema,
  };
  const spellings = Object.entries(SPELLINGS).flatMap(([key, others]) =>
    others.map(
      (other) => [other, shape[key as keyof typeof SPELLINGS].describe(`Another spelling of "${key}".`)] as const,
    ),
  );
  const anyOf = [
    ...['command', 'url', ...SPELLINGS.url, 'openapi'].map((key) => ({ required: [key] })),
    { required: ['type'], properties: { type: { const: 'library' } } },
  ];
  return only({ ...shape, ...Object.fromEntries(spellings) }).meta({ id: 'Server', anyOf });
}

function settingsTree(): z.ZodType {
  const { shape } = settingsSchema;
  const others = {
    ...Object.fromEntries(RESPELLED.map(([name, key]) => [`smartRouting.${name}`, shape[key]])),
    'routing.anonymousGrant': grant,
    'smartRouting.dbUrl': z.string(),
    'routing.bearerAuthKey': z.string(),
    'routing.jsonBodyLimit': z.string(),
  };
  const dotted: Shape = {};
  const branches: Record<string, Shape> = {};
  for (const [key, schema] of Object.entries<z.ZodType>({ ...shape, ...others })) {
    // An empty text means the default, and an address may be a variable.
    const field = EXPANDED.test(key) ? z.string() : schema;
    const [branch = '', leaf] = key.split('.');
    if (key in shape) dotted[key] = field;
    if (leaf !== undefined) (branches[branch] ??= {})[leaf] = field;
  }
  return only({
    ...Object.fromEntries(Object.entries(branches).map(([name, leaves]) => [name, only(leaves)])),
    ...dotted,
  });
}

function fileSchema(): z.ZodType {
  const { members, rules, ...group } = groupSchema.shape;
  const { serverId, ...member } = members.unwrap().element.shape;
  const { username, email, identity, role, enabled } = userSchema.shape;
  const { name, tokenHash, tokenPrefix, previous } = keySchema.shape;
  const { description, providerGroups } = teamSchema.shape;
  const text = z.string();
  const user = { username, email, identity, role, enabled, password: text, isAdmin: z.boolean(), grant, limits };
  const token = { token: text, tokenHash, tokenPrefix, previous, tokenWithheld: z.boolean() };
  const reach = { accessType: accessTypeSchema, allowedGroups: names, allowedServers: names, grant };
  const key = { id: text, name, enabled, expiresAt: timeSchema, kind: keyKindSchema, owner: text, limits };
  return only({
    $schema: text,
    exportedBy: text.describe('On import, each entry of such a file replaces the stored one whole.'),
    mcpServers: z.record(text, serverSchema()),
    groups: z.array(
      only(
        {
          ...group,
          servers: z.array(z.union([text, only({ name: text, ...member, toolPatterns: names }, 'name')])),
          rules: z.array(only(rules.unwrap().element.shape)),
        },
        'name',
      ),
    ),
    prompts: prompts.describe(`They become the server "${LIBRARY_NAME}".`),
    resources: resources.describe(`They become the server "${LIBRARY_NAME}".`),
    users: z.array(only(user, 'username')),
    teams: z.array(only({ name, description, members: names, providerGroups, grant }, 'name')),
    bearerKeys: z.array(only({ ...key, ...token, ...reach })),
    systemConfig: settingsTree(),
  }).meta({ title: 'Toolway config file' });
}

let made: object | undefined;

export const fileJsonSchema = (): object =>
  (made ??= {
    ...z.toJSONSchema(fileSchema(), {
      target: 'draft-7',
      io: 'input',
      // Editors differ in how they read a pattern with a Unicode class.
      override: ({ jsonSchema }) => {
        if (jsonSchema.pattern?.includes('\\p{')) delete jsonSchema.pattern;
      },
    }),
    allowComments: true,
    allowTrailingCommas: true,
  });
