import { timeSchema } from '@toolway/access';
import { flag, listQuery, pageSchema, queryText } from '@toolway/rest';
import { STATES } from '@toolway/supervision';
import { z } from 'zod';
import { replicaFilter } from '../editing/schemas.ts';
import { indexStatusSchema } from '../settings/search-index.service.ts';

export const LEVELS = ['debug', 'info', 'warn', 'error'] as const;

const replicaSchema = z
  .object({
    name: z.string(),
    version: z.string(),
    startedAt: timeSchema,
    state: z.enum(['running', 'stopping', 'silent']).describe('A silent one has not answered, and its figures are 0.'),
    isLeader: z.boolean().describe('It does the clean-up for all.'),
    revision: z.int().describe('Of the configuration that it has in force.'),
    clients: z.int().describe('A client counts on each replica that it has reached.'),
    failingServers: z.int(),
  })
  .meta({ id: 'Replica' });

export const hubStatusSchema = z
  .object({
    version: z.string(),
    replica: z.string().describe('The one that answers. `version`, `startedAt`, `index` and `configFile` are its own.'),
    replicas: z.array(replicaSchema).describe('The oldest first.'),
    startedAt: timeSchema,
    database: z.enum(['embedded', 'server']),
    isDatabaseAvailable: z.boolean().describe('While it is not, calls go on and changes are refused.'),
    callLog: z.object({
      unwritten: z.int().describe('Rows that wait because the database did not take them.'),
      dropped: z.int().describe('Rows lost since the start because `limits.unwrittenCalls` were waiting.'),
    }),
    revision: z.int().describe('Of the configuration.'),
    servers: z.record(z.enum(STATES), z.int()).describe('How many are in each state.'),
    failingServers: z.int().describe('How many have an instance that is down.'),
    tools: z.int(),
    clients: z.int(),
    index: indexStatusSchema,
    configFile: z
      .object({ path: z.string(), applied: z.boolean(), problems: z.array(z.string()), notes: z.array(z.string()) })
      .nullable()
      .describe('How the version that is in the config file now has fared.'),
  })
  .meta({ id: 'HubStatus' });

const hubLogLineSchema = z
  .object({
    replica: z.string(),
    serial: z.int(),
    at: timeSchema,
    level: z.enum(LEVELS),
    message: z.string(),
    fields: z.record(z.string(), z.unknown()),
  })
  .meta({ id: 'HubLogLine' });
export const hubLogPageSchema = pageSchema(hubLogLineSchema, 'HubLogPage');
export const hubLogQuery = listQuery('-at').extend({
  level: z.enum(LEVELS).default('debug').describe('The least severe.'),
  replica: replicaFilter,
});

export const eventsQuery = z.object({
  serverLog: queryText.optional().describe('For operators and admins: a server, whose output is then sent too.'),
  hubLog: flag.default(false).describe("For operators and admins: sends the hub's log too."),
});

export type HubStatus = z.output<typeof hubStatusSchema>;
export type ShownReplica = z.output<typeof replicaSchema>;
export type HubLogLine = z.output<typeof hubLogLineSchema>;
export type HubLogQuery = z.output<typeof hubLogQuery>;
export type EventsQuery = z.output<typeof eventsQuery>;
