import { isHubVariable } from '@toolway/environment';
import { z } from 'zod';
import { headerName, headerValue, type Connection } from './connection.schema.ts';
import { descriptionSchema } from './names.schema.ts';

const MAX_FIELDS = 20;

/** Whoever sets one of these chooses what code runs, or where it connects. */
const STEERING_VARIABLE = new RegExp(
  `^(${[
    'PATH|PATHEXT|HOME|SHELL|COMSPEC|ENV|BASH_.*|IFS|PS4|TMPDIR|TE?MP|XDG_.*|LD_.*|DYLD_.*|GCONV_PATH|OPENSSL_.*',
    '.*_PROXY|(NIX_)?SSL_CERT_.*|.*_CA_BUNDLE|DOCKER_(HOST|CONFIG|CONTEXT)|GIT_(SSH|EXEC|CONFIG|ASKPASS|PROXY|DIR).*',
    'NODE_.*|NPM_CONFIG_.*|COREPACK_.*|BUN_.*|DENO_.*|PYTHON.*|PIPX?_.*|UV_.*|PERL5?(LIB|OPT)|RUBY.*|DOTNET_.*',
    'CLASSPATH|_?(JDK_)?JAVA_.*',
  ].join('|')})$`,
  'i',
);
const STEERING_HEADER =
  /^(host|connection|te|trailer|transfer-encoding|upgrade|expect|accept.*|forwarded|(content|proxy|mcp|x-toolway|x-forwarded)-.*)$/i;

const field = z.object({
  /** Tells users what it is, and where to get it. */
  description: descriptionSchema,
  required: z.boolean().default(true),
});

const fieldsOf = <Field extends z.ZodType<{ name: string }>>(one: Field) =>
  z
    .array(one)
    .max(MAX_FIELDS, `must be at most ${MAX_FIELDS}`)
    .refine((all) => new Set(all.map(({ name }) => name.toLowerCase())).size === all.length, 'has a name twice')
    .default([]);

/** What each user brings to a server. They can set nothing else of it. */
export const perUserSchema = z
  .object({
    /** Each signs in to it. */
    oauth: z.boolean().default(false),
    headers: fieldsOf(
      field.extend({
        name: headerName.refine((name) => !STEERING_HEADER.test(name), 'is a header that the hub sets itself'),
        /** Goes before the user's value, such as `Bearer `. */
        prefix: headerValue.default(''),
      }),
    ),
    env: fieldsOf(
      field.extend({
        name: z
          .string()
          .regex(/^[A-Za-z_]\w*$/, 'is not a variable name')
          .refine(
            (name) => !STEERING_VARIABLE.test(name) && !isHubVariable(name),
            'would let a user choose what runs, or where it connects',
          ),
      }),
    ),
  })
  .refine(({ oauth, headers, env }) => oauth || headers.length + env.length > 0, 'needs "oauth", "headers" or "env"');

export type PerUser = z.output<typeof perUserSchema>;

/** The field of `perUser` that does not go with this connection, and why. */
export function misfitOf({ oauth, headers, env }: PerUser, connection: Connection): [string, string] | undefined {
  if (connection.type === 'stdio') {
    return oauth || headers.length > 0
      ? [oauth ? 'oauth' : 'headers', 'is only for a server that has a "url"']
      : undefined;
  }
  if (connection.type === 'library') return ['oauth', 'is not for a library'];
  if (env.length > 0) return ['env', 'is only for a stdio server'];
  if (connection.managedProcess) return [oauth ? 'oauth' : 'headers', 'is not for a server with a managed process'];
  if (connection.oauth?.grant === 'client_credentials')
    return [oauth ? 'oauth' : 'headers', 'does not go with client credentials'];
  if (!oauth) return undefined;
  const hasToken = headers.some(({ name }) => name.toLowerCase() === 'authorization');
  return hasToken ? ['headers', 'must not have Authorization beside "oauth"'] : undefined;
}
