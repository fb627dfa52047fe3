import { Body, Get, Post, Query } from '@nestjs/common';
import { Operation, Resource } from '@toolway/rest';
import {
  choiceSchema,
  entriesQuery,
  entriesSchema,
  entryQuery,
  entrySchema,
  proposalSchema,
  type Choice,
  type EntriesQuery,
  type EntryQuery,
} from './registry.schema.ts';
import { RegistryService } from './registry.service.ts';

const errors = ['registry_failed', 'wrong_state', 'not_found'] as const;

@Resource('registry')
export class RegistryController {
  constructor(private readonly registry: RegistryService) {}

  @Get('entries')
  @Operation({
    id: 'searchRegistry',
    summary: 'Browse or search the registry',
    permission: 'manage',
    result: entriesSchema,
    errors,
  })
  entries(@Query({ schema: entriesQuery }) query: EntriesQuery) {
    return this.registry.entries(query);
  }

  @Get('entry')
  @Operation({
    id: 'getRegistryEntry',
    summary: 'Read an entry, with the ways to install it and their fields',
    permission: 'manage',
    result: entrySchema,
    errors,
  })
  entry(@Query({ schema: entryQuery }) query: EntryQuery) {
    return this.registry.entry(query);
  }

  @Post('definition')
  @Operation({
    id: 'defineFromRegistry',
    summary: 'Turn an entry into a definition. Nothing is stored or run',
    permission: 'manage',
    result: proposalSchema,
    errors,
  })
  propose(@Body({ schema: choiceSchema }) choice: Choice) {
    return this.registry.propose(choice);
  }
}
