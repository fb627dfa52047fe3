import { isHubVariable, type Variables } from '@toolway/environment';
import { mapOAuth, mapOpenApi, OAUTH_TEXTS, type Connection, type Program } from './connection.schema.ts';
import type { Launch } from './hidden-secrets.ts';

const PLACEHOLDER = /\$\{(?:(input:[^{}]+)|(?:env:)?([A-Za-z_]\w*)(?::-((?:[^$}]|\$(?!\{))*))?)\}/g;
const BARE = /^\$([A-Za-z_]\w*)$/;

/** `field` is a path with dots, as a config file would have it: `env.TOKEN`, `args.2`. */
export type TextMap = (text: string, field: string) => string;

const mapValues = (record: Record<string, string>, field: string, map: TextMap): Record<string, string> =>
  Object.fromEntries(Object.entries(record).map(([name, text]) => [name, map(text, `${field}.${name}`)]));

const mapList = (list: string[], field: string, map: TextMap): string[] =>
  list.map((text, at) => map(text, `${field}.${at}`));

const mapProgram = <Given extends Program>(program: Given, map: TextMap): Given => ({
  ...program,
  command: map(program.command, 'command'),
  args: mapList(program.args, 'args', map),
  env: mapValues(program.env, 'env', map),
  ...(program.cwd && { cwd: map(program.cwd, 'cwd') }),
});

function mapConnection(connection: Connection, map: TextMap): Connection {
  if (connection.type === 'library') return connection;
  const roots = mapList(connection.roots, 'roots', map);
  if (connection.type === 'stdio') return { ...mapProgram(connection, map), roots };
  const { url, openapi, headers, oauth, managedProcess } = connection;
  const oauthTexts = Object.values(OAUTH_TEXTS).flat();
  return {
    ...connection,
    url: map(url, 'url'),
    ...(openapi && {
      openapi: mapOpenApi(
        openapi,
        (text) => map(text, 'openapi.url'),
        (text) => map(text, 'openapi.security.value'),
      ),
    }),
    headers: mapValues(headers, 'headers', map),
    ...(oauth && { oauth: mapOAuth(oauth, oauthTexts, (text, field) => map(text, `oauth.${field}`)) }),
    ...(managedProcess && { managedProcess: mapProgram(managedProcess, map) }),
    roots,
  };
}

/** A server with `map` applied to each text that may hold a placeholder. */
export const mapTexts = <Given extends Launch>(server: Given, map: TextMap): Given => ({
  ...server,
  connection: mapConnection(server.connection, map),
  instances: server.instances.map((instance) => {
    const within = `instances.${instance.id}`;
    return {
      ...instance,
      args: mapList(instance.args, `${within}.args`, map),
      env: mapValues(instance.env, `${within}.env`, map),
      headers: mapValues(instance.headers, `${within}.headers`, map),
      ...(instance.url !== undefined && { url: map(instance.url, `${within}.url`) }),
    };
  }),
});

/** Replaces the placeholders that `values` names, as `NAME` or `input:name`, and leaves the others. */
export const filledIn = (text: string, values: ReadonlyMap<string, string>): string =>
  text.replace(PLACEHOLDER, (whole, input?: string, name: string = '') => values.get(input ?? name) ?? whole);

/** mcp-remote fills in a header from its own environment, which keeps the secret off its command line. */
function expandedByChild(connection: Connection): Set<string> {
  if (connection.type !== 'stdio') return new Set();
  const { command, args, env } = connection;
  const isWrapper = [command, ...args].some((part) => part.includes('mcp-remote'));
  return new Set(isWrapper ? Object.keys(env).map((name) => `\${${name}}`) : []);
}

/** A connection with its placeholders replaced, the variables that went into it, and the names that have no value. */
export function resolvePlaceholders(connection: Connection, variables: Variables) {
  const used = new Map<string, string>();
  const missing = new Set<string>();
  const isSet = (name: string): boolean => Object.hasOwn(variables, name) && variables[name] !== undefined;

  const valueOf = (name: string, fallback?: string): string => {
    const value = isSet(name) ? variables[name] : undefined;
    if (isHubVariable(name) || (value ?? fallback) === undefined) missing.add(name);
    else if (value) used.set(name, value);
    return value || (fallback ?? '');
  };
  const leftToChild = expandedByChild(connection);
  const resolved = mapConnection(connection, (text, field) => {
    const bare = connection.literal ? undefined : BARE.exec(text)?.[1];
    if (bare !== undefined) return isSet(bare) ? valueOf(bare) : text;
    return text.replace(PLACEHOLDER, (whole, input: string | undefined, name: string, fallback: string | undefined) => {
      const isKept = connection.literal || (field.startsWith('args.') && leftToChild.has(whole));
      if (input === undefined) return isKept ? whole : valueOf(name, fallback);
      missing.add(input);
      return '';
    });
  });
  return { resolved, used: Object.fromEntries(used), missing: [...missing] };
}
