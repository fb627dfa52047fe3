// The flags that say how a server is signed in to, and what each user brings to it.
import type { PerUser } from '@toolway/servers';
import { Option, type Command } from 'commander';
import { usageError } from '../failure.ts';
import { readConfigText } from '../input/config-text.ts';
import { oneOf, repeated, splitAt } from '../input/values.ts';

export interface CredentialOptions {
  /** False with --no-oauth. */
  oauth?: boolean;
  oauthClientId?: string;
  oauthClientSecret?: string;
  oauthPrivateKey?: string;
  oauthScope?: string[];
  oauthIssuer?: string;
  oauthTokenEndpoint?: string;
  oauthGrant?: string;
  /** False with --no-per-user. */
  perUser?: boolean;
  perUserOauth?: true;
  perUserHeader?: string[];
  perUserEnv?: string[];
}

const GRANTS = ['authorization_code', 'client_credentials'];
const VARIABLE = /^\$\{(?:env:)?[A-Za-z_]\w*\}$/;
const [OAUTH, PER_USER] = ['OAuth, where the hub cannot find it out:', 'What each user brings:'];

const oauthOptions = (): Option[] => [
  new Option('--oauth-client-id <id>', 'of a client that you have registered'),
  new Option('--oauth-client-secret <source>', "its secret: ask, - for stdin, or '${NAME}' for a variable of the hub"),
  new Option('--oauth-private-key <file>', "its private key in PEM, in place of a secret; or - or '${NAME}'"),
  new Option('--oauth-scope <scope>', 'a scope to ask for (repeatable)').argParser(repeated),
  new Option('--oauth-issuer <address>', 'the authorization server, whichever the server names'),
  new Option('--oauth-token-endpoint <address>', 'of an authorization server that publishes no metadata'),
  new Option('--oauth-grant <grant>', `${GRANTS.join(', or ')}, which needs no person`).argParser(oneOf(...GRANTS)),
];

const perUserOptions = (): Option[] => [
  new Option('--per-user-oauth', 'their own sign-in'),
  new Option('--per-user-header <header>', 'a header, as "Name" or "Name: Bearer" (repeatable)').argParser(repeated),
  new Option('--per-user-env <NAME>', 'a variable, for a process of their own (repeatable)').argParser(repeated),
];

/** With `mayUndo`, for a server that is stored already, each group also gets a flag that takes it away. */
export function addCredentialOptions(command: Command, { mayUndo = false } = {}): Command {
  const add = (heading: string, options: Option[], undoing: Option): void => {
    undoing.conflicts(options.map((option) => option.attributeName()));
    for (const option of mayUndo ? [...options, undoing] : options) command.addOption(option.helpGroup(heading));
  };
  add(OAUTH, oauthOptions(), new Option('--no-oauth', 'drop all of these'));
  add(PER_USER, perUserOptions(), new Option('--no-per-user', 'nothing: all share one connection'));
  return command;
}

export async function secretFrom(source: string, flag: string, noun: string): Promise<string> {
  if (VARIABLE.test(source)) return source;
  // What was typed may be the secret, so it is not repeated.
  if (source !== 'ask' && source !== '-')
    throw usageError(`${flag} takes ask, - for stdin, or '\${NAME}' in single quotes, and never the secret itself.`);
  if (source === 'ask' && !process.stdin.isTTY)
    throw usageError(`There is no terminal at which to ask. Give ${flag} - and the secret on stdin.`);
  const { askUnseen, readSecret } = await import('../input/secret.ts');
  const [secret] =
    source === '-'
      ? [await readSecret()]
      : await askUnseen('secret', `${noun.replace(/^./, (first) => first.toUpperCase())}: `);
  if (!secret) throw usageError(`The ${noun} is empty, and nothing was changed.`);
  return secret;
}

function keyFrom(source: string): string | Promise<string> {
  if (source.includes('PRIVATE KEY'))
    throw usageError('--oauth-private-key takes the name of a file, and never the key itself.');
  return VARIABLE.test(source) ? source : readConfigText(source);
}

/** As a part of a merge patch: nothing if no flag speaks of it, and null to drop it. */
export async function oauthIn(options: CredentialOptions): Promise<object | null | undefined> {
  if (options.oauth === false) return null;
  const {
    oauthClientId: clientId,
    oauthScope,
    oauthIssuer: issuer,
    oauthGrant: grant,
    oauthClientSecret,
    oauthPrivateKey,
  } = options;
  if (oauthClientSecret !== undefined && oauthPrivateKey !== undefined)
    throw usageError('Give --oauth-client-secret or --oauth-private-key, not both.');
  const oauth = {
    grant,
    clientId,
    clientSecret:
      oauthClientSecret === undefined
        ? undefined
        : await secretFrom(oauthClientSecret, '--oauth-client-secret', 'client secret'),
    privateKey: oauthPrivateKey === undefined ? undefined : await keyFrom(oauthPrivateKey),
    scopes: oauthScope?.flatMap((text) => text.split(/\s+/).filter(Boolean)),
    issuer,
    tokenEndpoint: options.oauthTokenEndpoint,
  };
  return Object.values(oauth).some((value) => value !== undefined) ? oauth : undefined;
}

/** A scheme such as `Bearer` needs a space before the value, and `token=` does not. */
function headerOf(text: string): { name: string; prefix?: string } {
  const [name, prefix] = splitAt(text, ':') ?? [text];
  return { name: name.trim(), ...(prefix !== undefined && { prefix: prefix.trim().replace(/(?<=[a-z\d])$/i, ' ') }) };
}

/** The flags state all that users bring. A field that `before` has keeps what they cannot say of it. */
export function perUserIn(options: CredentialOptions, before?: PerUser): object | null | undefined {
  const { perUser, perUserOauth, perUserHeader, perUserEnv } = options;
  if (perUser === false) return null;
  if (!(perUserOauth ?? perUserHeader ?? perUserEnv)) return undefined;
  const over = (known: { name: string }[] | undefined, fields: { name: string }[]): object[] =>
    fields.map((field) => ({ ...known?.find(({ name }) => name === field.name), ...field }));
  return {
    oauth: perUserOauth ?? false,
    headers: over(before?.headers, (perUserHeader ?? []).map(headerOf)),
    env: over(
      before?.env,
      (perUserEnv ?? []).map((name) => ({ name })),
    ),
  };
}
