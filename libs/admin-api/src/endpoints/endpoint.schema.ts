import { listQuery, pageSchema } from '@toolway/rest';
import { modeSchema } from '@toolway/settings';
import { z } from 'zod';
import { endpointField } from '../catalog/viewer.ts';
import { CLIENTS, type ClientId } from './snippets.ts';

const kind = z.enum(['hub', 'group', 'server']);
export const clientSchema = z.enum(Object.keys(CLIENTS) as ClientId[]);

const endpointSchema = z
  .object({
    path: z.string().describe('What follows `/mcp/`. Empty for the whole hub.'),
    kind,
    name: z.string().describe("Its group's or server's, which a grant goes by."),
    description: z.string(),
    mode: modeSchema,
    url: z.string(),
    smartUrl: z.string().describe('The same tools behind a search.'),
    openapiUrl: z.string().describe('The same tools as a REST API.'),
    toolCount: z.int(),
  })
  .meta({ id: 'Endpoint' });
export const endpointPageSchema = pageSchema(endpointSchema, 'EndpointPage');
export const endpointsQuery = listQuery('kind', 'path').extend({ kind: kind.optional() });

export const snippetPageSchema = pageSchema(
  z
    .object({
      client: clientSchema,
      name: z.string(),
      file: z.string(),
      language: z.enum(['json', 'toml']),
      text: z.string().describe('Put a key in place of `<key>`.'),
    })
    .meta({ id: 'Snippet' }),
  'SnippetPage',
);
export const snippetsQuery = listQuery('name').extend({ endpoint: endpointField, client: clientSchema.optional() });

export type ShownEndpoint = z.output<typeof endpointSchema>;
export type EndpointsQuery = z.output<typeof endpointsQuery>;
export type SnippetsQuery = z.output<typeof snippetsQuery>;
