import { isDeepStrictEqual } from 'node:util';
import { ALL_OTHERS, serverFieldsSchema, serverSchema, type Server } from '@toolway/servers';
import type { ServerFields } from '../applied-content.ts';
import type { DeclaredServer } from '../declarations.ts';
import { LIBRARY_NAME } from '../dialects/library.ts';
import { blankedFields, withStoredValues } from '../inputs.ts';
import { withUnreadKept } from './library.ts';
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
      resolve: ({ value: { audience, unread, ...fields } }, base) => withUnreadKept(fields, unread, base),
      refusal: unlessEdited,
      amend(fields, versions) {
        const { base, next, current } = versions;
        const merged = withOneDescription(withoutRemains(fields, versions), next);
        const overrides = (kind: 'tools' | 'prompts' | 'resources'): Overrides => {
          const [all = {}, stated = {}] = [merged[kind], next[kind]];
          if (replaces) return all;
          return base ? withoutLifted(all, stated, base[kind] ?? {}) : noWiderThan(all, stated, current[kind]);
        };
        return {
          ...merged,
          ...launchOf(merged, versions),
          review: reviewOf(merged, versions, inputs),
          tools: overrides('tools'),
          prompts: overrides('prompts'),
          resources: overrides('resources'),
        };
      },
      objection(after, current) {
        const isStranger =
          current.connection.type !== 'library' && !previous.servers.some(({ id }) => id === current.id);
        if (after.name === LIBRARY_NAME && after.connection.type === 'library' && isStranger)
          return 'the hub has a server of that name, which is no library. Rename that one';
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

/** The hub may have given a description in the one way, and the file since in the other. */
function withOneDescription(merged: ServerFields, { connection: stated }: ServerFields): ServerFields {
  const { connection } = merged;
  if (connection.type !== 'openapi' || stated.type !== 'openapi') return merged;
  const { url, schema, ...rest } = connection.openapi ?? {};
  if (url === undefined || schema === undefined) return merged;
  const description = stated.openapi?.url === undefined ? { schema } : { url };
  return { ...merged, connection: { ...connection, openapi: { ...rest, ...description } } };
}

const REVIEWS_BY_STRICTNESS = ['accept', 'flag', 'hold'];

/** Where a text meets a stored server for the first time, the stricter policy holds. */
function reviewOf(
  { review }: ServerFields,
  { entry, base, current }: Versions<unknown, ServerFields, Server>,
  { replaces, findings }: Inputs,
) {
  const isLaxer = REVIEWS_BY_STRICTNESS.indexOf(review ?? 'accept') < REVIEWS_BY_STRICTNESS.indexOf(current.review);
  if (replaces || base || !isLaxer) return review;
  findings.note(entry.place, `"${entry.name}" keeps the review policy ${current.review}, which was set in the hub.`);
  return current.review;
}

/** The transports of remote servers share their fields. */
const familyOf = ({ connection: { type } }: ServerFields): string =>
  ['stdio', 'openapi', 'library'].includes(type) ? type : 'remote';

function launchOf(merged: ServerFields, { base, next, current }: Versions<unknown, ServerFields, Server>) {
  // Fields of one connection make no sense in an unrelated one, and may be its secrets.
  // A library has none, and keeps its items beside those of a text that meets it for the first time.
  const isRelated = familyOf(next) === familyOf(current) && (base !== undefined || familyOf(next) === 'library');
  const source = isRelated || isDeepStrictEqual(base?.connection, next.connection) ? merged : next;
  const parsed = serverFieldsSchema.safeParse(source).data;
  const { connection, instances } = parsed ? withStoredValues(parsed, current) : source;
  return { connection, instances };
}

/** An override with nothing left to say would still shield its tool from another's `alsoMatches`. */
const withoutLifted = (all: Overrides, stated: Overrides, earlier: Overrides): Overrides =>
  Object.fromEntries(
    Object.entries(all).filter(
      ([name, { enabled, description, readOnly }]) =>
        enabled === false ||
        (description ?? readOnly) !== undefined ||
        Object.hasOwn(stated, name) ||
        !Object.hasOwn(earlier, name),
    ),
  );

/** Where a text meets a stored server for the first time, what either of them turns off is off, and so for read-only. */
function noWiderThan(all: Overrides, stated: Overrides, stored: Overrides): Overrides {
  const within = (overrides: Overrides, name: string) => overrides[Object.hasOwn(overrides, name) ? name : ALL_OTHERS];
  return Object.fromEntries(
    Object.entries(all).map(([name, one]) => {
      const sides = [within(stated, name), within(stored, name)];
      const enabled = sides.every((side) => side?.enabled !== false);
      return [name, { ...one, enabled, ...(within(stored, name)?.readOnly === false && { readOnly: false }) }];
    }),
  );
}
