import { z } from 'zod';
import { argsSchema, envSchema, headersSchema, urlSchema, type Connection } from './connection.schema.ts';
import { labelSchema, tagsSchema, type Tags } from './names.schema.ts';

const MAX_INSTANCES = 100;

/** What sets one copy of a server apart from the others. */
const instanceSchema = z.object({
  id: labelSchema,
  displayName: labelSchema.optional(),
  enabled: z.boolean().default(true),
  /** Over the server's. */
  tags: tagsSchema,
  /** After the server's. */
  args: argsSchema,
  env: envSchema,
  url: urlSchema.optional(),
  headers: headersSchema,
});

export const instancesSchema = z
  .array(instanceSchema)
  .max(MAX_INSTANCES, `must be at most ${MAX_INSTANCES}`)
  .superRefine((instances, context) => {
    const index = instances.findIndex(({ id }, at) => instances.findIndex((other) => other.id === id) < at);
    if (index >= 0) context.addIssue({ code: 'custom', path: [index, 'id'], message: 'is that of another instance' });
  })
  .default([]);

export type InstanceDefinition = z.output<typeof instanceSchema>;

const SOLE_INSTANCE = [instanceSchema.parse({ id: '0' })];

/** A server that lists no instance has one. */
export const instancesOf = ({ instances }: { instances: InstanceDefinition[] }): readonly InstanceDefinition[] =>
  instances.length > 0 ? instances : SOLE_INSTANCE;

export const instanceTags = (server: { tags: Tags }, instance: InstanceDefinition): Tags => ({
  ...server.tags,
  ...instance.tags,
});

/** The fields of an instance that mean nothing for a connection of this kind. */
export function strayFields(connection: Connection, { args, env, url, headers }: InstanceDefinition): string[] {
  const given = (fields: Record<string, object | string | undefined>): string[] =>
    Object.keys(fields).filter((field) => Object.keys(fields[field] ?? {}).length > 0);
  if (connection.type === 'stdio') return given({ url, headers });
  if (connection.type === 'library') return given({ url, headers, args, env });
  return connection.managedProcess ? [] : given({ args, env });
}

/** How to reach one instance. */
export function connectionOf(connection: Connection, instance: InstanceDefinition): Connection {
  const extended = <Program extends Pick<InstanceDefinition, 'args' | 'env'>>(program: Program): Program => ({
    ...program,
    args: [...program.args, ...instance.args],
    env: { ...program.env, ...instance.env },
  });
  if (connection.type === 'stdio') return extended(connection);
  if (connection.type === 'library') return connection;
  const own = new Set(Object.keys(instance.headers).map((name) => name.toLowerCase()));
  const inherited = Object.entries(connection.headers).filter(([name]) => !own.has(name.toLowerCase()));
  return {
    ...connection,
    url: instance.url ?? connection.url,
    headers: { ...Object.fromEntries(inherited), ...instance.headers },
    ...(connection.managedProcess && { managedProcess: extended(connection.managedProcess) }),
  };
}
