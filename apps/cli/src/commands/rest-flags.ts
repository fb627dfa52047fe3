// The flags that describe a REST service, when it is added and when it is changed.
import { InvalidArgumentError, Option, type Command } from 'commander';
import { usageError } from '../failure.ts';
import { readConfigText } from '../input/config-text.ts';
import { repeated, splitAt } from '../input/values.ts';
import { secretFrom } from './credential-flags.ts';

/** Each that may be `false` is so with its --no- flag. */
export interface RestOptions {
  openapi?: string;
  baseUrl?: string | false;
  operation?: string[];
  exceptOperation?: string[];
  allOperations?: true;
  externalRefs?: boolean;
  auth?: { type: string; name?: string } | false;
  authSecret?: string;
}

function authOf(text: string): RestOptions['auth'] {
  const [type, name] = splitAt(text, ':') ?? [text];
  if (name ? ['header', 'query', 'cookie'].includes(type) : ['basic', 'bearer'].includes(text)) return { type, name };
  throw new InvalidArgumentError('It must be bearer, basic, header:NAME, query:NAME or cookie:NAME.');
}

/** With `mayUndo`, for a server that is stored already, there are also flags that take things away. */
export function addRestOptions(command: Command, { mayUndo = false } = {}): Command {
  const options = [
    new Option('--openapi <source>', 'its description: an address, or a file to store; - is stdin'),
    new Option('--base-url <address>', 'the base of its paths (default: that in its description)'),
    new Option(
      '--operation <operation>',
      'only these: a name, tag:TAG or "METHOD /path", with * for any text (repeatable)',
    ).argParser(repeated),
    new Option('--except-operation <operation>', 'not these (repeatable)').argParser(repeated),
    new Option('--external-refs', 'follow references to other documents'),
    new Option(
      '--auth <kind>',
      'how its secret is sent: bearer, basic, header:NAME, query:NAME or cookie:NAME',
    ).argParser(authOf),
    new Option(
      '--auth-secret <source>',
      "ask, - for stdin, or '${NAME}' for a variable of the hub; for basic, user:password",
    ),
  ];
  const undoing = [
    new Option('--no-base-url', 'take the address from its description'),
    new Option('--all-operations', 'drop the earlier choice of operations'),
    new Option('--no-external-refs', 'follow none'),
    new Option('--no-auth', 'send no secret'),
  ];
  for (const option of mayUndo ? [...options, ...undoing] : options)
    command.addOption(option.helpGroup('A REST service:'));
  return command;
}

export const hasRestOptions = (options: RestOptions): boolean =>
  (
    [
      'openapi',
      'baseUrl',
      'operation',
      'exceptOperation',
      'allOperations',
      'externalRefs',
      'auth',
      'authSecret',
    ] as const
  ).some((name) => options[name] !== undefined);

async function descriptionFrom(source: string): Promise<{ url?: string; schema?: string }> {
  return /^(https?:\/\/|\$\{)/i.test(source) ? { url: source } : { schema: await readConfigText(source) };
}

/** What the flags say of `openapi`, for a new service. `isSecured` tells that a stored one has a secret to keep. */
export async function openApiIn(options: RestOptions, { isSecured = false } = {}) {
  const { openapi, auth, authSecret, allOperations } = options;
  if (auth === false && authSecret !== undefined) throw usageError('Give --no-auth or --auth-secret, not both.');
  if (auth !== false && !isSecured && (auth === undefined) !== (authSecret === undefined))
    throw usageError('--auth and --auth-secret go together.');
  if (openapi === '-' && authSecret === '-')
    throw usageError('Only one of --openapi and --auth-secret can read stdin.');
  const description = openapi === undefined ? {} : await descriptionFrom(openapi);
  const value = authSecret === undefined ? undefined : await secretFrom(authSecret, '--auth-secret', 'secret');
  return {
    ...description,
    operations: options.operation ?? (allOperations && []),
    exceptOperations: options.exceptOperation ?? (allOperations && []),
    externalRefs: options.externalRefs,
    security: auth || value ? { ...auth, value } : undefined,
  };
}

/** The same as a part of a merge patch, in which what is given takes the place of its alternative. */
export async function restPatchIn(options: RestOptions, isSecured: boolean): Promise<object> {
  const { openapi, baseUrl, auth } = options;
  const stated = await openApiIn(options, { isSecured });
  const security = auth ? { ...stated.security, name: auth.name ?? null } : stated.security;
  return {
    url: baseUrl === false ? null : baseUrl,
    openapi: {
      ...(openapi !== undefined && { url: null, schema: null }),
      ...stated,
      security: auth === false ? null : security,
    },
  };
}
