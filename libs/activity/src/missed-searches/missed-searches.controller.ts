import { Get, Query } from '@nestjs/common';
import { timeSchema } from '@toolway/access';
import { Operation, pageSchema, Resource } from '@toolway/rest';
import { z } from 'zod';
import { logQuery, type LogQuery } from '../log-query.ts';
import { MissedSearches } from './missed-searches.ts';

const missedSearchSchema = z
  .object({
    id: z.string(),
    at: timeSchema,
    principalName: z.string(),
    username: z.string().nullable(),
    endpoint: z.string(),
    query: z.string(),
  })
  .meta({ id: 'MissedSearch' });

@Resource('missed-searches', 'calls')
export class MissedSearchesController {
  constructor(private readonly searches: MissedSearches) {}

  // A query is a payload of sorts, so no auditor reads it.
  @Get()
  @Operation({
    id: 'listMissedSearches',
    summary: 'List the searches that found nothing',
    permission: 'manage',
    result: pageSchema(missedSearchSchema, 'MissedSearchPage'),
  })
  list(@Query({ schema: logQuery }) query: LogQuery) {
    return this.searches.list(query);
  }
}
