import { Body, Get, Post, Query, Req } from '@nestjs/common';
import type { Account } from '@toolway/access';
import { Environment } from '@toolway/environment';
import { API_ROOT, flag, Operation, Resource, SignedIn } from '@toolway/rest';
import type { FastifyRequest } from 'fastify';
import { z } from 'zod';
import { Exporter } from './export/exporter.ts';
import { fileJsonSchema } from './file-schema.ts';
import { importRequestSchema, importResultSchema, type ImportRequest } from './import/import.schema.ts';
import { Importer } from './import/importer.ts';

const exportQuery = z.object({
  secrets: flag.default(false).describe('Includes secrets, and the hashes of passwords and keys.'),
});
const anyObject = z.record(z.string(), z.unknown());

@Resource('config')
export class ConfigController {
  constructor(
    private readonly importer: Importer,
    private readonly exporter: Exporter,
    private readonly environment: Environment,
  ) {}

  @Post('import')
  @Operation({
    id: 'importConfig',
    summary: 'Import a config file of any dialect, or a snippet',
    permission: 'manage',
    result: importResultSchema,
    errors: ['last_admin'],
  })
  import(@SignedIn() { actor }: Account, @Body({ schema: importRequestSchema }) request: ImportRequest) {
    return this.importer.import(actor, request);
  }

  @Post('import/preview')
  @Operation({
    id: 'previewImport',
    summary: 'What would this import add, change and skip?',
    permission: 'manage',
    result: importResultSchema,
    errors: ['last_admin'],
  })
  preview(@SignedIn() { actor }: Account, @Body({ schema: importRequestSchema }) request: ImportRequest) {
    return this.importer.preview(actor, request);
  }

  @Get('export')
  @Operation({
    id: 'exportConfig',
    summary: 'The configuration as a config file',
    permission: 'manage',
    result: anyObject,
  })
  export(
    @SignedIn() { actor }: Account,
    @Query({ schema: exportQuery }) { secrets }: z.output<typeof exportQuery>,
    @Req() request: FastifyRequest,
  ) {
    const schemaUrl = `${this.environment.addressFor(request)}/${API_ROOT}/config/schema`;
    return this.exporter.export(actor, { secrets, schemaUrl });
  }

  @Get('schema')
  @Operation({
    id: 'getConfigSchema',
    summary: 'The JSON Schema of the config file',
    permission: 'public',
    result: anyObject,
  })
  schema() {
    return fileJsonSchema();
  }
}
