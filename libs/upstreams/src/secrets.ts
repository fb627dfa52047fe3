import { unescape } from 'node:querystring';
import { stripVTControlCharacters } from 'node:util';
import { isRemote, programOf, type Connection, type Program } from '@toolway/servers';
import { isStandardVariable } from './child-environment.ts';

/** Makes text from or about a server fit to show: no secret, no colour codes, and a bounded length. */
export type Mask = (text: string) => string;

const SHOWN_LENGTH = 2000;
/** Far more than is shown, so that a secret which straddles the cut is still recognised. */
const EXAMINED_LENGTH = 16_384;
const SECRET_NAME = /key|token|secret|pass|pwd|auth|credential|cookie/i;
/** Hosted servers often take their key as a part of the path. */
const KEY_IN_PATH = /(?<=\/)[^/]{20,}/g;
const URL_CREDENTIALS = /(?<=:\/\/)[^\s/@]+(?=@)/g;
const URL_WITHIN = /\b[a-z][\w+.-]{0,30}:\/\/[^\s"']+/gi;
/** `name=value`, `"name": "value"` or `--name value` within a longer text. One may be the value of another. */
const PAIR_WITHIN =
  /(?<![\w-])(?=([\w-]{1,64}(?=["']?[=:])|--?[\w-]{1,64}(?= [^-]))["']?[=: ]\s*["']?(?:(?:Bearer|Basic|Token) )?([^\s"',;&}]{1,4096}))/gi;

/** Masking every "1" or "true" would leave nothing to read, so short values count only under a telling name. */
const isSecret = (name: string, value: string): boolean =>
  SECRET_NAME.test(name)
    ? value.length >= 4 && !/^(true|false|null)$/i.test(value)
    : value.length >= 8 && !isStandardVariable(name);

/** A server that quotes a token leaves out its scheme. */
const withoutScheme = ([name, value]: [string, string]): [string, string] => [name, value.replace(/^\w+ /, '')];

function valuesInProgram({ args, env }: Program): [string, string][] {
  const flags = args.flatMap((arg, index): [string, string][] => {
    const [, name = '', value] = /^(-[\w-]+|[\w-]+(?=[=:]))(?:[=:] ?(?:Bearer )?(.*))?$/s.exec(arg) ?? [];
    return SECRET_NAME.test(name) ? [[name, value ?? args[index + 1] ?? '']] : [];
  });
  return [...Object.entries(env), ...flags];
}

function valuesInUrl(text: string): [string, string][] {
  if (!text.includes('://') || !URL.canParse(text)) return [];
  const { protocol, username, password, pathname, searchParams } = new URL(text);
  const secrets = [unescape(password), ...(pathname.match(KEY_IN_PATH) ?? [])];
  if (protocol.startsWith('http') && (username || password)) {
    secrets.push(Buffer.from(unescape(`${username}:${password}`)).toString('base64'));
    if (!password) secrets.push(unescape(username));
  }
  return [...secrets.map((secret): [string, string] => ['key', secret]), ...searchParams];
}

/** In a command line, a connection string, JSON or an address. */
function valuesWithin(text: string): [string, string][] {
  const pairs = [...text.matchAll(PAIR_WITHIN)].map(([, name = '', value = '']): [string, string] => [name, value]);
  const urls = new Set([text, ...(text.match(URL_WITHIN) ?? [])]);
  return [...pairs.filter(([name]) => SECRET_NAME.test(name)), ...[...urls].flatMap(valuesInUrl)];
}

/**
 * For the results of a REST service, which may quote a request. They are data, so it takes out nothing but sure
 * credentials that are too long to occur by chance, and cuts nothing.
 */
export function createHider(headers: Record<string, string>, others: readonly string[]): (text: string) => string {
  const named = Object.entries(headers).flatMap(([name, value]) => (SECRET_NAME.test(name) ? value : []));
  const secrets = [...named, ...others]
    .map((value) => value.replace(/^(Bearer|Basic|Token) /i, ''))
    .filter(({ length }) => length >= 8);
  const forms = new Set(secrets.flatMap((secret) => [secret, encodeURIComponent(Buffer.from(secret).toString())]));
  return (text) => [...forms].reduce((shown, form) => shown.replaceAll(form, '***'), text);
}

/** The mask for a resolved definition and the variables that it was given. */
export function createMask(connection: Connection, variables: Record<string, string>): Mask {
  const program = programOf(connection);
  const remote = isRemote(connection) ? connection : undefined;
  const headers = Object.entries(remote?.headers ?? {});
  const { clientSecret = '', privateKey = '' } = remote?.oauth ?? {};
  const others = [
    ...(program ? valuesInProgram(program) : []),
    ...Object.entries({ ...variables, clientSecret, privateKey, serviceKey: remote?.openapi?.security?.value ?? '' }),
  ];
  const tokens = [...headers, ...others.filter(([, value]) => /^(Bearer|Basic|Token) /i.test(value))];
  const named = [...headers, ...others, ...tokens.map(withoutScheme)];
  const texts = [
    ...named.map(([, value]) => value),
    ...(program?.args ?? []),
    remote?.url ?? '',
    remote?.openapi?.url ?? '',
  ];
  const forms = [...named, ...texts.flatMap(valuesWithin)]
    // Output comes line by line, so each line of a value such as a private key is a secret of its own.
    .flatMap(([name, value]) => value.split(/\r?\n/).filter((line) => isSecret(name, line)))
    .flatMap((secret) => [
      secret,
      JSON.stringify(secret).slice(1, -1),
      new URLSearchParams({ '': secret }).toString().slice(1),
    ]);
  const secrets = [...new Set(forms)].sort((a, b) => b.length - a.length);

  return (text) => {
    let shown = stripVTControlCharacters(text.slice(0, EXAMINED_LENGTH));
    for (const secret of secrets) shown = shown.replaceAll(secret, '***');
    shown = shown.replace(URL_CREDENTIALS, '***').trimEnd();
    // The copy lets go of the original, which a slice would keep in memory for as long as a log holds the line.
    return shown.length > SHOWN_LENGTH ? Buffer.from(`${shown.slice(0, SHOWN_LENGTH)}…`).toString() : shown;
  };
}
