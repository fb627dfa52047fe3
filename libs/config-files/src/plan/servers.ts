import { isDeepStrictEqual } from 'node:util';
import { ALL_OTHERS, serverFieldsSchema, serverSchema, type Server } from '@toolway/servers';
import type { ServerFields } from '../applied-content.ts';
import type { DeclaredServer } from '../declarations.ts';
import { blankedFields, withStoredValues } from '../inputs.ts';
import type { Inputs } from './plan-inputs.ts';
import { reconcile, unlessEdited, type Outcome, type Versions } from './reconcile.ts';

type Overrides = NonNullable<ServerFields['tools']>;

export function planServers(inputs: Inputs): Outcome<ServerFields, Server> {
  const { declared, previous, stored, replaces } = inputs;
  return reconcile<DeclaredServer, ServerFields, Server>(
    {
      noun: 'server',
      schema: serverSchema,
      uniqueOf: ({ name }) => name,
      resolve: ({ value: { audience, ...fields } }) => fields,
      refusal: unlessEdited,
      amend(fields, versions) {
        const { base, next, current } = versions;
        const merged = withoutRemains(fields, versions);
        const overrides = (kind: 'tools' | 'prompts' | 'resources'): Overrides => {
          const [all = {}, stated = {}] = [merged[kind], next[kind]];
          if (replaces) return all;
          return base ? withoutLifted(all, stated, base[kind] ?? {}) : noWiderThan(all, stated, current[kind]);
        };
        return {
          ...merged,
          ...launchOf(merged, versions),
          tools: overrides('tools'),
          prompts: overrides('prompts'),
          resources: overrides('resources'),
        };
      },
      objection(after, current) {
        const [field] = blankedFields(after, current);
        return (
          field &&
          `its stored ${field} would be lost. That is kept only for the same command and address, so give the value`
        );
      },
    },
    { section: declared.servers, previous: previous.servers, stored: stored.servers },
    inputs,
  );
}

const hasOAuth = (server: ServerFields | undefined): boolean =>
  server !== undefined && 'oauth' in server.connection && server.connection.oauth !== undefined;

/** When a file takes out `oauth` or `perUser`, a merge leaves their stored defaults, which would still mean something. */
function withoutRemains(merged: ServerFields, { base, next }: Versions<unknown, ServerFields, Server>): ServerFields {
  const { connection, perUser } = merged;
  const { oauth, ...plain } = { oauth: undefined, ...connection };
  const isLeft = perUser?.oauth || perUser?.headers?.length || perUser?.env?.length;
  return {
    ...merged,
    connection: hasOAuth(base) && !hasOAuth(next) ? plain : connection,
    perUser: isLeft || next.perUser ? perUser : undefined,
  };
}

function launchOf(merged: ServerFields, { base, next, current }: Versions<unknown, ServerFields, Server>) {
  // Fields of one connection make no sense in an unrelated one, and may be its secrets.
  const isRelated = base && (next.connection.type === 'stdio') === (current.connection.type === 'stdio');
  const source = isRelated || isDeepStrictEqual(base?.connection, next.connection) ? merged : next;
  const parsed = serverFieldsSchema.safeParse(source).data;
  const { connection, instances } = parsed ? withStoredValues(parsed, current) : source;
  return { connection, instances };
}

/** An override with nothing left to say would still shield its tool from another's `alsoMatches`. */
const withoutLifted = (all: Overrides, stated: Overrides, earlier: Overrides): Overrides =>
  Object.fromEntries(
    Object.entries(all).filter(
      ([name, { enabled, description }]) =>
        enabled === false || description !== undefined || Object.hasOwn(stated, name) || !Object.hasOwn(earlier, name),
    ),
  );

/** Where a text meets a stored server for the first time, what either of them turns off is off. */
function noWiderThan(all: Overrides, stated: Overrides, stored: Overrides): Overrides {
  const isOn = (overrides: Overrides, name: string): boolean =>
    overrides[Object.hasOwn(overrides, name) ? name : ALL_OTHERS]?.enabled ?? true;
  return Object.fromEntries(
    Object.entries(all).map(([name, one]) => [name, { ...one, enabled: isOn(stated, name) && isOn(stored, name) }]),
  );
}
