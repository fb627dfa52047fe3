import { groupSchema } from '@toolway/groups';
import { listQuery, pageSchema, patchOf, queryText } from '@toolway/rest';
import { modeSchema } from '@toolway/settings';
import { z } from 'zod';
import { inFileSchema, refSchema, stampShape } from '../editing/schemas.ts';

const { serverId: _, ...selection } = groupSchema.shape.members.unwrap().element.shape;

export const groupFormSchema = groupSchema
  .pick({ name: true, description: true, mode: true, rules: true })
  .extend({ members: z.array(z.object({ server: refSchema.describe('A name or an id.'), ...selection })).default([]) })
  .meta({ id: 'GroupForm' });
export const groupPutSchema = groupFormSchema.partial({ name: true }).meta({ id: 'GroupPut' });
export const groupPatchSchema = patchOf(groupFormSchema).meta({ id: 'GroupPatch' });

export const shownGroupSchema = groupFormSchema
  .extend({
    ...stampShape,
    inFile: inFileSchema,
    ruledServers: z
      .array(z.object({ server: z.string(), rule: z.int() }))
      .describe('Those that its rules take in now, each with the place of its rule.'),
    toolCount: z.int().describe('Of the enabled tools that it selects now.'),
    problems: z.array(z.string()).describe('The names that it selects or pins, and that fit nothing.'),
  })
  .meta({ id: 'Group' });
export const groupPageSchema = pageSchema(shownGroupSchema, 'GroupPage');
export const groupsQuery = listQuery('name').extend({ mode: modeSchema.optional(), server: queryText.optional() });

export const groupDraftSchema = groupFormSchema
  .pick({ mode: true, members: true, rules: true })
  .meta({ id: 'GroupDraft' });
export const groupEstimateSchema = z
  .object({
    tools: z.int().describe('The enabled tools that it reaches.'),
    listedTools: z
      .int()
      .describe("Those in a client's list: in the modes `smart` and `browse`, meta-tools and pinned tools."),
    tokens: z.int().describe('Of that list, estimated.'),
    tokensIfAllListed: z.int().describe('Of its list in the mode `all`, estimated.'),
  })
  .meta({ id: 'GroupEstimate' });

export type GroupDraft = z.output<typeof groupDraftSchema>;
export type GroupForm = z.output<typeof groupFormSchema>;
export type ShownGroup = z.output<typeof shownGroupSchema>;
export type GroupsQuery = z.output<typeof groupsQuery>;
