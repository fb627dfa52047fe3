import { Body, Get, Post, Query, Res } from '@nestjs/common';
import type { Account, ErrorCode } from '@toolway/access';
import { BodyText, Operation, Resource, SignedIn, type ListQuery } from '@toolway/rest';
import type { FastifyReply } from 'fastify';
import { CatalogReader } from './catalog-reader.ts';
import {
  catalogQuery,
  promptRequestSchema,
  relayedSchema as result,
  resourceRequestSchema,
  searchQuery,
  searchSchema,
  systemCallSchema,
  toolCallSchema,
  type CatalogQuery,
  type NamedRequest,
  type ResourceRequest,
  type SearchQuery,
} from './catalog.schema.ts';
import { entryPageSchema } from './entries.ts';
import { RestCalls } from './rest-calls.ts';
import { systemToolPageSchema, SystemTools, systemToolsQuery } from './system-tools.ts';
import { ENDPOINT_ERRORS, viewerOf } from './viewer.ts';

const errors: ErrorCode[] = [...ENDPOINT_ERRORS, 'not_found', 'ambiguous_name', 'call_failed', 'too_many_requests'];

@Resource('catalog')
export class CatalogController {
  constructor(
    private readonly catalog: CatalogReader,
    private readonly calls: RestCalls,
    private readonly systemTools: SystemTools,
  ) {}

  @Get()
  @Operation({
    id: 'listCatalog',
    summary: 'List tools, prompts or resources',
    permission: 'self',
    result: entryPageSchema,
    errors: ENDPOINT_ERRORS,
  })
  list(@SignedIn() account: Account, @Query({ schema: catalogQuery }) query: CatalogQuery) {
    return this.catalog.list(viewerOf(account), query);
  }

  @Get('search')
  @Operation({
    id: 'searchTools',
    summary: 'Search as an agent would, and see the scores',
    permission: 'self',
    result: searchSchema,
    errors: ENDPOINT_ERRORS,
  })
  search(@SignedIn() account: Account, @Query({ schema: searchQuery }) query: SearchQuery) {
    return this.catalog.search(account, query);
  }

  @Post('call-tool')
  @Operation({ id: 'callTool', summary: 'Call a tool', permission: 'use', result, errors })
  callTool(
    @SignedIn() account: Account,
    @Body({ schema: toolCallSchema }) request: NamedRequest,
    @BodyText() text: string,
    @Res() reply: FastifyReply,
  ) {
    return this.calls.named(account, 'tools', request, text, reply);
  }

  @Post('call-tool/stream')
  @Operation({
    id: 'streamToolCall',
    summary: 'Call a tool, with server-sent events: any `progress`, then a `result` or a `problem`',
    permission: 'use',
    produces: ['text/event-stream'],
    errors: ENDPOINT_ERRORS,
  })
  streamToolCall(
    @SignedIn() account: Account,
    @Body({ schema: toolCallSchema }) request: NamedRequest,
    @BodyText() text: string,
    @Res() reply: FastifyReply,
  ) {
    return this.calls.streamed(account, request, text, reply);
  }

  @Get('system-tools')
  @Operation({
    id: 'listSystemTools',
    summary: "List the hub's own tools of the mode browse",
    permission: 'self',
    result: systemToolPageSchema,
  })
  listSystemTools(@SignedIn() account: Account, @Query({ schema: systemToolsQuery }) query: ListQuery) {
    return this.systemTools.list(viewerOf(account), query);
  }

  @Post('call-system-tool')
  @Operation({ id: 'callSystemTool', summary: "Call one of the hub's own tools", permission: 'use', result, errors })
  callSystemTool(
    @SignedIn() account: Account,
    @Body({ schema: systemCallSchema }) { name }: NamedRequest,
    @BodyText() text: string,
    @Res() reply: FastifyReply,
  ) {
    return this.calls.system(account, name, text, reply);
  }

  @Post('get-prompt')
  @Operation({ id: 'getPrompt', summary: 'Get a prompt', permission: 'use', result, errors })
  getPrompt(
    @SignedIn() account: Account,
    @Body({ schema: promptRequestSchema }) request: NamedRequest,
    @BodyText() text: string,
    @Res() reply: FastifyReply,
  ) {
    return this.calls.named(account, 'prompts', request, text, reply);
  }

  @Post('read-resource')
  @Operation({ id: 'readResource', summary: 'Read a resource', permission: 'use', result, errors })
  readResource(
    @SignedIn() account: Account,
    @Body({ schema: resourceRequestSchema }) request: ResourceRequest,
    @Res() reply: FastifyReply,
  ) {
    return this.calls.read(account, request, reply);
  }
}
