import { timeSchema } from '@toolway/access';
import { ALL_KINDS } from '@toolway/catalog';
import { flag, listQuery, pageSchema, patchOf, queryText, wholeNumber } from '@toolway/rest';
import { serverFieldsSchema } from '@toolway/servers';
import { STATES } from '@toolway/supervision';
import { FAILURE_CODES } from '@toolway/upstreams';
import { z } from 'zod';
import { inFileSchema, refSchema, replicaFilter as replica, stampShape } from '../editing/schemas.ts';

/** Below the time for which a connection may stay silent. */
export const LONGEST_WAIT_MS = 110_000;
const timeoutMs = wholeNumber(1, LONGEST_WAIT_MS).default(60_000);

export const serverFormSchema = z.object(serverFieldsSchema.shape).meta({ id: 'ServerForm' });
export const serverPutSchema = serverFormSchema.partial({ name: true }).meta({ id: 'ServerPut' });
export const serverPatchSchema = patchOf(serverFormSchema).meta({ id: 'ServerPatch' });
export const instanceFormSchema = serverFormSchema.shape.instances
  .unwrap()
  .element.omit({ id: true })
  .meta({ id: 'InstanceForm' });

const failureSchema = z.object({
  code: z.enum(FAILURE_CODES),
  reason: z.string(),
  remedy: z.string(),
  output: z.string().describe("The end of the process's output. Empty for auditors."),
});

const usageSchema = z.object({ at: timeSchema, cpuPercent: z.number(), residentBytes: z.number(), processes: z.int() });

const instanceSchema = z
  .object({
    id: z.string(),
    displayName: z.string().nullable(),
    replica: z.string(),
    tags: z.record(z.string(), z.string()),
    state: z.enum(STATES),
    isDown: z.boolean().describe('It has failed or stopped answering, and is not ready again yet.'),
    phase: z.enum(['queued', 'downloading']).optional(),
    pid: z.int().nullable(),
    startedAt: timeSchema.nullable().describe('When its present process was launched, or its connection begun.'),
    readyAt: timeSchema.nullable(),
    retryAt: timeSchema.nullable(),
    restarts: z.int(),
    callsInFlight: z.int(),
    isolatedCopies: z.int(),
    failures: z.int().describe('In a row.'),
    isCrashLoop: z.boolean(),
    lastFailure: failureSchema.extend({ at: timeSchema }).nullable(),
    usage: z.array(usageSchema).describe("Oldest first. A server's status has only the latest."),
  })
  .meta({ id: 'Instance' });
export const instancePageSchema = pageSchema(instanceSchema, 'InstancePage');
export const instancesQuery = listQuery('index', 'id');

const statusSchema = z
  .object({
    state: z.enum(STATES),
    counts: z.object({ tools: z.int(), prompts: z.int(), resources: z.int(), resourceTemplates: z.int() }),
    held: z.int().describe('Its definitions that a review keeps from clients.'),
    problems: z
      .array(z.string())
      .describe('What was left out of its lists, and the names in overrides and groups that fit nothing.'),
    instances: z.array(instanceSchema).describe('Each one once for each replica.'),
  })
  .meta({ id: 'ServerStatus' });

export const shownServerSchema = serverFormSchema
  .extend({ ...stampShape, inFile: inFileSchema, status: statusSchema })
  .meta({ id: 'Server' });
export const serverPageSchema = pageSchema(shownServerSchema, 'ServerPage');

export const pastedTextSchema = z
  .object({ text: z.string().describe('A config file or a part of one, a command line, or an address.') })
  .meta({ id: 'PastedText' });
/** Apart from the form, in which a field with a default is optional. */
const parsedServerSchema = z.object(serverFieldsSchema.shape).meta({ id: 'ParsedServer' });
export const parsedServersSchema = z
  .object({
    items: z.array(parsedServerSchema).describe('With their values as they were sent, unmasked.'),
    problems: z.array(z.string()).describe('The entries that could not be read, and why.'),
    notes: z.array(z.string()).describe('What was left out, or needs a look.'),
  })
  .meta({ id: 'ParsedServers' });

export const serversQuery = listQuery('name', 'state').extend({
  state: z.enum(STATES).optional(),
  enabled: flag.optional(),
  failing: flag.optional().describe('Whether one of its instances is down.'),
  tag: queryText.optional().describe('`name`, or `name=value`, of the server or one of its instances.'),
});

export const waitQuery = z.object({
  wait: z
    .enum(['ready'])
    .optional()
    .describe('Answers when its instances are ready and its lists are known, on every replica.'),
  timeoutMs,
});

const instance = queryText.optional().describe('The id of one instance. By default, all.');
const force = flag.default(false).describe('Fails the calls in flight, instead of waiting for them.');
export const startQuery = waitQuery.extend({ instance, replica });
export const restartQuery = startQuery.extend({ force });
export const stopQuery = restartQuery.extend({ wait: z.enum(['stopped']).optional() });

const logLineSchema = z
  .object({
    instance: z.string(),
    replica: z.string(),
    serial: z.int(),
    at: timeSchema,
    source: z.enum(['server', 'hub']),
    client: z.string().optional().describe('The client whose isolated copy it is about.'),
    text: z.string(),
  })
  .meta({ id: 'ServerLogLine' });
export const logPageSchema = pageSchema(logLineSchema, 'ServerLogPage');
export const logQuery = listQuery('-at').extend({ instance, replica });

export const offerQuery = listQuery('name').extend({ kind: z.enum(ALL_KINDS).default('tools') });

export const trialQuery = z.object({
  server: refSchema.optional().describe('The stored server whose secrets the masks in the form stand for.'),
  timeoutMs: wholeNumber(1, LONGEST_WAIT_MS)
    .optional()
    .describe("By default the server's own time to start, as far as this can go."),
});
export const trialSchema = z
  .object({
    ok: z.boolean(),
    failure: failureSchema.optional(),
    mcpRevision: z.string().optional(),
    serverInfo: z.record(z.string(), z.unknown()).optional(),
    tools: z.array(z.object({ name: z.string(), description: z.string().optional() })),
    output: z.array(z.string()),
  })
  .meta({ id: 'ServerTest' });

export type ServerForm = z.output<typeof serverFormSchema>;
export type InstanceForm = z.output<typeof instanceFormSchema>;
export type ShownServer = z.output<typeof shownServerSchema>;
export type ShownInstance = z.output<typeof instanceSchema>;
export type Status = z.output<typeof statusSchema>;
export type ServersQuery = z.output<typeof serversQuery>;
export type WaitQuery = z.output<typeof waitQuery>;
export type ControlQuery = z.output<typeof startQuery | typeof restartQuery | typeof stopQuery>;
export type ServerLogLine = z.output<typeof logLineSchema>;
export type LogQuery = z.output<typeof logQuery>;
export type OfferQuery = z.output<typeof offerQuery>;
export type TrialQuery = z.output<typeof trialQuery>;
export type ServerTest = z.output<typeof trialSchema>;
