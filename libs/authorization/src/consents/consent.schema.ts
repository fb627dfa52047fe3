import { queryText } from '@toolway/rest';
import { z } from 'zod';

export const consentSchema = z
  .object({
    client: z.object({
      id: z.string(),
      name: z.string(),
      source: z
        .enum(['preset', 'document', 'registration'])
        .describe('Who vouches for the name: an admin, the host in its id, or only the client itself.'),
    }),
    redirectUri: z.string().describe('Where the browser takes the answer.'),
    endpoint: z
      .string()
      .nullable()
      .describe('What follows `/mcp/`. Null if the client has named none, and the user is to choose.'),
    servers: z.array(z.string()).describe('Those that the user reaches there.'),
  })
  .meta({ id: 'Consent' });

export const decisionSchema = z
  .object({ allow: z.boolean(), endpoint: queryText.default('').describe('Only for a client that has named none.') })
  .meta({ id: 'ConsentDecision' });

export const decidedSchema = z
  .object({ url: z.string().describe('For the browser to open.') })
  .meta({ id: 'ConsentDecided' });

export type Consent = z.output<typeof consentSchema>;
export type Decision = z.output<typeof decisionSchema>;
