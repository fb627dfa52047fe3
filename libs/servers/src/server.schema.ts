import { callLimitsSchema } from '@toolway/access';
import { milliseconds } from '@toolway/settings';
import { z } from 'zod';
import { connectionSchema } from './connection.schema.ts';
import { instancesSchema, strayFields } from './instance.schema.ts';
import { descriptionSchema, nameSchema, tagsSchema } from './names.schema.ts';
import { misfitOf, perUserSchema } from './per-user.schema.ts';

const overrideSchema = z.object({
  enabled: z.boolean().default(true),
  description: z.string().optional(),
  /** For a tool, in place of its server's own claim. */
  readOnly: z.boolean().optional(),
  /**
   * A second name that this applies to, unless that name has an override of its own. A file's key `fs-read` may
   * mean the tool `read` of the server `fs` or a tool called `fs-read`, and a deny must hold for either.
   */
  alsoMatches: z.string().optional(),
});

/** The name in the override of every tool or prompt that has none of its own. */
export const ALL_OTHERS = '*';

/** An override that says nothing of `enabled` must not enable what `*` disables. */
const overridesSchema = z
  .record(z.string(), overrideSchema.extend({ enabled: z.boolean().optional() }))
  .overwrite((given) => {
    const enabled = given[ALL_OTHERS]?.enabled;
    return Object.fromEntries(
      Object.entries(given).map(([name, one]) => [name, { ...one, enabled: one.enabled ?? enabled }]),
    );
  })
  .pipe(z.record(z.string(), overrideSchema))
  .default({});

const STRATEGIES = ['least-busy', 'round-robin', 'random', 'tag-match-unique'] as const;
export type Strategy = (typeof STRATEGIES)[number];

const fields = z.object({
  name: nameSchema,
  description: descriptionSchema,
  enabled: z.boolean().default(true),
  tags: tagsSchema,
  connection: connectionSchema,
  instances: instancesSchema,
  instanceSelectionStrategy: z.enum(STRATEGIES, `must be one of ${STRATEGIES.join(', ')}`).default('least-busy'),
  /** It runs only from a call until it has been idle for `idleTimeoutMs`. */
  startOnDemand: z.boolean().default(false),
  idleTimeoutMs: milliseconds.default(300_000),
  /** `session` gives each client a process or connection of its own, and `maxIsolated` caps their number. */
  isolation: z.enum(['shared', 'session'], 'must be shared or session').default('shared'),
  maxIsolated: z.int('must be a whole number').min(1, 'must be at least 1').max(10_000).default(20),
  /** Each user has a copy of their own, with their own credential. */
  perUser: perUserSchema.optional(),
  /** What becomes of a definition that is new or has changed. */
  review: z.enum(['accept', 'flag', 'hold'], 'must be accept, flag or hold').default('accept'),
  limits: callLimitsSchema,
  options: z
    .object({
      /** For each call; by default the setting `calls.timeoutMs`. */
      timeout: milliseconds.optional(),
      /** Progress starts the timeout again, on a call whose client asked for progress. */
      resetTimeoutOnProgress: z.boolean().default(true),
      /** For each call, whatever its progress and questions. */
      maxTotalTimeout: milliseconds.optional(),
      /** For the handshake, which on a first `npx` or `uvx` run includes the download. */
      startTimeout: milliseconds.default(180_000),
    })
    .prefault({}),
  /** By the server's own name for the tool. */
  tools: overridesSchema,
  prompts: overridesSchema,
  /** By URI or URI template. */
  resources: overridesSchema,
  /** Listed beside the meta-tools wherever the server is, in the modes `smart` and `browse`. */
  pinnedTools: z.array(z.string()).default([]),
});

function checkFit({ connection, instances, perUser }: z.output<typeof fields>, context: z.RefinementCtx): void {
  const misfit = perUser && misfitOf(perUser, connection);
  if (misfit) context.addIssue({ code: 'custom', path: ['perUser', misfit[0]], message: misfit[1] });
  const message = `is only for a server that has ${connection.type === 'stdio' ? 'a "url"' : 'a process'}`;
  for (const [index, instance] of instances.entries()) {
    for (const field of strayFields(connection, instance)) {
      context.addIssue({ code: 'custom', path: ['instances', index, field], message });
    }
  }
}

/** A definition before it has an id. */
export const serverFieldsSchema = fields.superRefine(checkFit);
export const serverSchema = z.object({ id: z.uuid(), ...fields.shape }).superRefine(checkFit);

export type Server = z.output<typeof serverSchema>;
export type ServerInput = z.input<typeof serverSchema>;
export type Override = z.output<typeof overrideSchema>;
