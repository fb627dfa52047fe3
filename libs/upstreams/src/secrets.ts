import { unescape } from 'node:querystring';
import { stripVTControlCharacters } from 'node:util';
import { programOf, type Connection, type Program } from '@toolway/servers';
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

/** Masking every "1" or "true" would leave nothing to read, so short values count only under a telling name. */
const isSecret = (name: string, value: string): boolean =>
  SECRET_NAME.test(name) ? value.length >= 4 : value.length >= 8 && !isStandardVariable(name);

function valuesInHeaders(headers: Record<string, string>): [string, string][] {
  const given = Object.entries(headers);
  // A server that quotes a token leaves out its scheme.
  return [...given, ...given.map(([name, value]): [string, string] => [name, value.replace(/^\w+ /, '')])];
}

function valuesInProgram({ args, env }: Program): [string, string][] {
  const flags = args.flatMap((arg, index): [string, string][] => {
    const [, name = '', value] = /^(-[\w-]+|[\w-]+(?=[=:]))(?:[=:] ?(?:Bearer )?(.*))?$/s.exec(arg) ?? [];
    return SECRET_NAME.test(name) ? [[name, value ?? args[index + 1] ?? '']] : [];
  });
  return [...Object.entries(env), ...flags];
}

function valuesInUrl(text: string): [string, string][] {
  if (!text.includes('://') || !URL.canParse(text)) return [];
  const { password, pathname, searchParams } = new URL(text);
  const keys = (pathname.match(KEY_IN_PATH) ?? []).map((part): [string, string] => ['key', part]);
  return [['password', unescape(password)], ...keys, ...searchParams];
}

/** The mask for a resolved definition and the variables that it was given. */
export function createMask(connection: Connection, variables: Record<string, string>): Mask {
  const program = programOf(connection);
  const remote = connection.type === 'stdio' ? undefined : connection;
  const named = [
    ...valuesInHeaders(remote?.headers ?? {}),
    ...(program ? valuesInProgram(program) : []),
    ...Object.entries(variables),
  ];
  const texts = [...named.map(([, value]) => value), ...(program?.args ?? []), remote?.url ?? ''];
  const forms = [...named, ...texts.flatMap(valuesInUrl)]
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
