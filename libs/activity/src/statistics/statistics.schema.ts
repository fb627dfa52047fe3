import { timeSchema } from '@toolway/access';
import { listQuery, pageSchema, queryText } from '@toolway/rest';
import { z } from 'zod';
import { periodQuery } from '../log-query.ts';
import { DIMENSIONS } from './call-total.entity.ts';

const counts = { calls: z.int(), errors: z.int(), errorRate: z.number(), meanMs: z.number().nullable() };
const ms = z.number().nullable();
const figures = z.object({ ...counts, p50Ms: ms, p95Ms: ms, p99Ms: ms });
const step = z.enum(['minute', 'hour', 'day']);

export const statisticsSchema = z
  .object({
    from: timeSchema,
    to: timeSchema,
    step,
    total: figures,
    series: z.array(figures.extend({ at: timeSchema })).describe('One for each step, with or without calls.'),
    smartRouting: z
      .object({
        lists: z.int().describe('The lists of tools that were answered with meta-tools.'),
        searches: z.int(),
        tokensSaved: z
          .int()
          .describe('An estimate of what those lists left out, less what meta-tools answered. It may be negative.'),
      })
      .describe('For the whole hub, whatever `server` is.'),
  })
  .meta({ id: 'Statistics' });

export const statisticsQuery = periodQuery.extend({
  step: step
    .default('hour')
    .describe('The period is widened to whole steps, in UTC. By default it is the last 24 hours.'),
  server: queryText.optional().describe('Its id, or its name at the time.'),
});

export const busiestPageSchema = pageSchema(
  z.object({ id: z.string(), name: z.string(), ...counts }).meta({ id: 'Busiest' }),
  'BusiestPage',
);

export const busiestQuery = listQuery('-calls', 'errors', 'meanMs', 'name').extend({
  ...periodQuery.shape,
  by: z.enum(DIMENSIONS).default('tool'),
});

export type Figures = z.output<typeof figures>;
export type Statistics = z.output<typeof statisticsSchema>;
export type StatisticsQuery = z.output<typeof statisticsQuery>;
export type BusiestQuery = z.output<typeof busiestQuery>;
