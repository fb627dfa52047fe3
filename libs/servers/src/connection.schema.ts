import { z } from 'zod';

const text = z.string().refine((value) => !value.includes('\0'), 'must not contain a NUL character');
const variableName = z.string().regex(/^[^=\0]+$/, 'is not a variable name');
const headerName = z.string().regex(/^[\w!#$%&'*+.^`|~-]+$/, 'is not a header name');
const headerValue = z.string().regex(/^[^\0\r\n]*$/, 'must be one line');

const stdioConnection = z.object({
  type: z.literal('stdio'),
  command: text.min(1, 'must not be empty'),
  args: z.array(text).default([]),
  env: z.record(variableName, text).default({}),
  cwd: text.optional(),
  /** Variables of the hub to pass on beyond the standard ones: their names, or `true` for all but its own. */
  inheritEnv: z.union([z.boolean(), z.array(variableName)]).default(false),
});

const remoteConnection = z.object({
  /** `auto` tries Streamable HTTP, then SSE. */
  type: z.enum(['streamable-http', 'sse', 'auto']),
  url: z.string().refine(
    // A variable may stand for any part of the address, so that one can be checked only at launch.
    (url) => /\$[{A-Za-z_]/.test(url) || (/^https?:\/\//i.test(url) && URL.canParse(url)),
    'must be an http:// or https:// address',
  ),
  headers: z.record(headerName, headerValue).default({}),
});

/** How to reach a server. Variables such as `${TOKEN}` stay as written, and any string may hold a secret. */
export const connectionSchema = z.discriminatedUnion('type', [stdioConnection, remoteConnection]);

export type Connection = z.output<typeof connectionSchema>;
export type StdioConnection = z.output<typeof stdioConnection>;
export type RemoteConnection = z.output<typeof remoteConnection>;
