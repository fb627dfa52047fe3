import { milliseconds } from '@toolway/settings';
import { z } from 'zod';

const text = z.string().refine((value) => !value.includes('\0'), 'must not contain a NUL character');
const variableName = z.string().regex(/^[^=\0]+$/, 'is not a variable name');
const headerName = z.string().regex(/^[\w!#$%&'*+.^`|~-]+$/, 'is not a header name');
const headerValue = z.string().regex(/^[^\0\r\n]*$/, 'must be one line');

const shared = {
  /** The era in which the server is spoken to. `auto` finds out. */
  protocol: z.enum(['auto', 'legacy', 'modern']).default('auto'),
  /** Whether the server is told that it may put such questions to clients. */
  sampling: z.boolean().default(true),
  elicitation: z.boolean().default(true),
  /** Paths or `file://` URIs, with which a legacy server's `roots/list` is answered. */
  roots: z.array(text.min(1, 'must not be empty')).default([]),
  /** How many calls of clients may run at once. */
  maxConcurrency: z.int('must be a whole number').min(1, 'must be at least 1').optional(),
};

const stdioConnection = z.object({
  type: z.literal('stdio'),
  command: text.min(1, 'must not be empty'),
  args: z.array(text).default([]),
  env: z.record(variableName, text).default({}),
  cwd: text.optional(),
  /** Variables of the hub to pass on beyond the standard ones: their names, or `true` for all but its own. */
  inheritEnv: z.union([z.boolean(), z.array(variableName)]).default(false),
  ...shared,
});

const remoteConnection = z
  .object({
    /** `auto` tries Streamable HTTP, then SSE. */
    type: z.enum(['streamable-http', 'sse', 'auto']),
    url: z.string().refine(
      // A variable may stand for any part of the address, so that one can be checked only at launch.
      (url) => /\$[{A-Za-z_]/.test(url) || (/^https?:\/\//i.test(url) && URL.canParse(url)),
      'must be an http:// or https:// address',
    ),
    headers: z.record(headerName, headerValue).default({}),
    /** Headers of a client's request that are copied to the server. The hub's own never are. */
    passthroughHeaders: z.array(headerName).default([]),
    enableKeepAlive: z.boolean().default(false),
    keepAliveInterval: milliseconds.default(60_000),
    ...shared,
  })
  .refine(({ type, protocol }) => type !== 'sse' || protocol !== 'modern', {
    path: ['protocol'],
    error: 'cannot be modern over SSE, which only the legacy era has',
  });

/** How to reach a server. Variables such as `${TOKEN}` stay as written, and any string may hold a secret. */
export const connectionSchema = z.discriminatedUnion('type', [stdioConnection, remoteConnection]);

export type Connection = z.output<typeof connectionSchema>;
export type StdioConnection = z.output<typeof stdioConnection>;
export type RemoteConnection = z.output<typeof remoteConnection>;
