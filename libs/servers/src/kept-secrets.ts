import { invalid } from '@toolway/access';
import { MASK } from '@toolway/changes';
import {
  isRemote,
  mapOAuth,
  mapOpenApi,
  OAUTH_TEXTS,
  programOf,
  type Connection,
  type Program,
} from './connection.schema.ts';
import { argsBehind, PARTLY, type Launch } from './hidden-secrets.ts';

const unmatched = (field: string): Error =>
  invalid([{ field, detail: `holds ${MASK}, but is not as it was read. Give the whole value` }]);

/** The stored text, if what is given is how that was shown. */
export function kept(field: string, given: string, stored: string | undefined, show: (text: string) => string): string {
  if (!given.includes(MASK) || given === stored) return given;
  if (stored !== undefined && show(stored) === given) return stored;
  throw unmatched(field);
}

type Values = Record<string, string>;

const keptValues = (field: string, given: Values, stored: Values = {}): Values =>
  Object.fromEntries(
    Object.entries(given).map(([name, text]) => [
      name,
      kept(`${field}.${name}`, text, Object.hasOwn(stored, name) ? stored[name] : undefined, (one) =>
        PARTLY.value(one),
      ),
    ]),
  );

/** Arguments may have been added or moved, so a masked one is known by the one before it. */
function keptArgs(field: string, given: readonly string[], stored: readonly string[] = []): string[] {
  const shown = argsBehind(PARTLY, stored);
  const unused = new Set(shown.flatMap((text, at) => (text.includes(MASK) ? at : [])));
  return given.map((text, place) => {
    if (!text.includes(MASK)) return text;
    // When one of several that look the same has gone, nothing says which.
    const twinsIn = (args: readonly string[]): number =>
      args.filter((one, at) => one === text && args[at - 1] === given[place - 1]).length;
    if (twinsIn(shown) > twinsIn(given)) throw unmatched(`${field}.${place}`);
    const alike = [...unused].filter((at) => shown[at] === text);
    const at = alike.find((one) => shown[one - 1] === given[place - 1]) ?? (alike.length === 1 ? alike[0] : undefined);
    if (at === undefined || !unused.delete(at)) throw unmatched(`${field}.${place}`);
    return stored[at] ?? text;
  });
}

const keptProgram = <Given extends Program>(field: string, given: Given, stored: Program | undefined): Given => ({
  ...given,
  command: kept(`${field}.command`, given.command, stored?.command, (one) => PARTLY.command(one)),
  args: keptArgs(`${field}.args`, given.args, stored?.args),
  env: keptValues(`${field}.env`, given.env, stored?.env),
});

const keptUrl = (field: string, given: string, stored: string | undefined): string =>
  kept(field, given, stored, (one) => PARTLY.url(one));

function keptConnection(given: Connection, stored: Connection | undefined): Connection {
  const program = stored && programOf(stored);
  if (given.type === 'stdio') return keptProgram('connection', given, program);
  if (given.type === 'library') return given;
  const remote = stored && isRemote(stored) ? stored : undefined;
  const { openapi, oauth, managedProcess } = given;
  const keptSecret: Parameters<typeof mapOAuth>[2] = (text, field) =>
    kept(`connection.oauth.${field}`, text, remote?.oauth?.[field], (one) => PARTLY.value(one));
  return {
    ...given,
    url: keptUrl('connection.url', given.url, remote?.url),
    ...(openapi && {
      openapi: mapOpenApi(
        openapi,
        (text) => keptUrl('connection.openapi.url', text, remote?.openapi?.url),
        (text) =>
          kept('connection.openapi.security.value', text, remote?.openapi?.security?.value, (one) => PARTLY.value(one)),
      ),
    }),
    headers: keptValues('connection.headers', given.headers, remote?.headers),
    ...(oauth && { oauth: mapOAuth(oauth, OAUTH_TEXTS.secret, keptSecret) }),
    ...(managedProcess && { managedProcess: keptProgram('connection.managedProcess', managedProcess, program) }),
  };
}

/** A form that an admin has read and sent back, with the stored secrets in place of their masks. */
export const withKeptSecrets = <Form extends Launch>(form: Form, stored: Launch | undefined): Form => ({
  ...form,
  connection: keptConnection(form.connection, stored?.connection),
  instances: form.instances.map((instance, at) => {
    const before = stored?.instances.find(({ id }) => id === instance.id);
    return {
      ...instance,
      args: keptArgs(`instances.${at}.args`, instance.args, before?.args),
      env: keptValues(`instances.${at}.env`, instance.env, before?.env),
      headers: keptValues(`instances.${at}.headers`, instance.headers, before?.headers),
      ...(instance.url !== undefined && { url: keptUrl(`instances.${at}.url`, instance.url, before?.url) }),
    };
  }),
});
