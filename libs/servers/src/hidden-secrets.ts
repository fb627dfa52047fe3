import { MASK } from '@toolway/changes';
import { mapOAuth, mapOpenApi, OAUTH_TEXTS, urlSchema, type Connection, type Program } from './connection.schema.ts';
import type { InstanceDefinition } from './instance.schema.ts';

/** The fields of a server or an instance that may hold secrets. */
export interface Launch {
  readonly connection: Connection;
  readonly instances: InstanceDefinition[];
}

/** How each kind of text is shown. */
export interface Veil {
  value(text: string): string;
  url(text: string): string;
  arg(text: string, before: string | undefined): string;
  command(text: string): string;
}

const REFERENCE = /^((Bearer|Basic|Token) )?\$\{((env:)?\w+|input:[^{}]+)}$/i;
const SECRET_NAME = /key|token|secret|pass|pwd|auth|credential|cookie|header|^-[HpkPt]$/i;
const SECRET_WORD = /secret|token|password|api.?key|bearer/i;
const LONG_WORD = /[\w+~-]{16,}/g;
const URL_PARTS = /^([a-z][\w+.-]*:\/\/)?(?:([^/?#]*)@)?([^/?#]*)([^?#]*)(.*)$/is;

const value = (text: string): string => (text === '' || REFERENCE.test(text) ? text : MASK);
const withoutDefaults = (text: string): string => text.replace(/(?<=\$\{\w{1,200}:-)[^}]+/g, MASK);

/** Generated tokens mix digits and cases; names of packages and files seldom do at that length. */
const withoutTokens = (text: string): string =>
  text.replace(LONG_WORD, (word) =>
    /\d/.test(word) || (word.match(/[a-z][A-Z]/g) ?? []).length > 3 || SECRET_WORD.test(word) ? MASK : word,
  );

function url(text: string): string {
  const [, scheme = '', user, host = '', path = '', rest = ''] = URL_PARTS.exec(withoutDefaults(text)) ?? [];
  const query = rest.replace(
    /(?<=[?&#])([^=&#]*=)?([^&#]+)/g,
    (_, name = '', given: string) => `${name as string}${value(given)}`,
  );
  return `${scheme}${user === undefined ? '' : `${MASK}@`}${host}${withoutTokens(path)}${query}`;
}

function arg(text: string, before = ''): string {
  if (/^-[\w-]+$/.test(before) && SECRET_NAME.test(before) && !/^--[a-z-]+$/.test(text)) return value(text);
  const [, name, given = ''] = /^([\w.-]+=)(?!=)(.*)$/s.exec(text) ?? [];
  const isOption = name?.startsWith('-') && !SECRET_NAME.test(name) && !/^-[\w.-]*=/.test(given);
  if (name) return name + (isOption ? arg(given) : value(given));
  if (/^--?[a-z][a-z-]*$/i.test(text) && text.length < 40) return text;
  if (/^[a-z][\w+.-]*:\/\/\S*$/i.test(text)) return url(text);
  if (/[\s{:]/.test(text) ? SECRET_NAME.test(text) || text.includes('://') : SECRET_WORD.test(text)) return value(text);
  return withoutTokens(withoutDefaults(text));
}

/** For admins, who must see what they edit. Arguments and addresses show, but for what looks like a secret. */
export const PARTLY: Veil = {
  value,
  url: (text) => urlSchema.safeParse(url(text)).data ?? WHOLLY.url(text),
  arg,
  command: (text) => (/[\s=]/.test(text) ? arg(text) : text),
};

/** For everyone else, and the audit: no guess decides what shows. */
export const WHOLLY: Veil = {
  value,
  url: (text) => `${/^https?:\/\//i.exec(text)?.[0] ?? 'https://'}${URL.parse(text)?.host ?? MASK}/${MASK}`,
  arg: () => MASK,
  // A whole command line, pasted as the command, may hold a secret too.
  command: (text) => text.replace(/(?<=[\s=]).*/s, MASK),
};

const valuesOf = (record: Record<string, string>, veil: Veil): Record<string, string> =>
  Object.fromEntries(Object.entries(record).map(([name, text]) => [name, veil.value(text)]));

export const argsBehind = (veil: Veil, args: readonly string[]): string[] =>
  args.map((text, at) => veil.arg(text, args[at - 1]));

const programBehind = <Given extends Program>(veil: Veil, program: Given): Given => ({
  ...program,
  command: veil.command(program.command),
  args: argsBehind(veil, program.args),
  env: valuesOf(program.env, veil),
});

function connectionBehind(veil: Veil, connection: Connection): Connection {
  if (connection.type === 'stdio') return programBehind(veil, connection);
  if (connection.type === 'library') return connection;
  const { openapi, headers, oauth, managedProcess } = connection;
  return {
    ...connection,
    url: connection.url && veil.url(connection.url),
    ...(openapi && {
      openapi: {
        ...mapOpenApi(openapi, (text) => veil.url(text), value),
        ...(openapi.schema !== undefined && veil === WHOLLY && { schema: MASK }),
      },
    }),
    headers: valuesOf(headers, veil),
    ...(oauth && { oauth: mapOAuth(oauth, OAUTH_TEXTS.secret, value) }),
    ...(managedProcess && { managedProcess: programBehind(veil, managedProcess) }),
  };
}

/** A definition with its secrets masked. */
export const behind = <Given extends Launch>(veil: Veil, server: Given): Given => ({
  ...server,
  connection: connectionBehind(veil, server.connection),
  instances: server.instances.map((instance) => ({
    ...instance,
    args: argsBehind(veil, instance.args),
    env: valuesOf(instance.env, veil),
    headers: valuesOf(instance.headers, veil),
    ...(instance.url !== undefined && { url: veil.url(instance.url) }),
  })),
});
