import { Body, Get, Post, Query } from '@nestjs/common';
import type { Account, ErrorCode } from '@toolway/access';
import { Operation, Resource, SignedIn } from '@toolway/rest';
import { entryPageSchema } from '../catalog/entries.ts';
import { ENDPOINT_ERRORS } from '../catalog/viewer.ts';
import { AccessExplainer } from './access-explainer.ts';
import {
  explainQuery,
  explanationSchema,
  previewRequestSchema,
  previewSchema,
  READ_BACK_FIELDS,
  viewQuery,
  type ExplainQuery,
  type PreviewRequest,
  type ViewQuery,
} from './access.schema.ts';
import { Previews } from './previews.ts';

const errors: ErrorCode[] = [...ENDPOINT_ERRORS, 'not_found', 'ambiguous_name'];

@Resource('access')
export class AccessController {
  constructor(
    private readonly explainer: AccessExplainer,
    private readonly previews: Previews,
  ) {}

  @Get('view')
  @Operation({
    id: 'listView',
    summary: 'What does this key or user see on this endpoint?',
    permission: 'audit',
    result: entryPageSchema,
    errors,
  })
  view(@Query({ schema: viewQuery }) query: ViewQuery) {
    return this.explainer.view(query);
  }

  @Get('explain')
  @Operation({
    id: 'explainAccess',
    summary: 'Why can it, or can it not, call this tool?',
    permission: 'audit',
    result: explanationSchema,
    errors,
  })
  explain(@Query({ schema: explainQuery }) query: ExplainQuery) {
    return this.explainer.explain(query);
  }

  @Post('preview')
  @Operation({
    id: 'previewChange',
    summary: 'Who would gain or lose which tools by this change?',
    permission: 'manage',
    result: previewSchema,
    readOnly: READ_BACK_FIELDS,
    errors: ['not_found', 'ambiguous_name', 'already_exists', 'last_admin', 'too_many_requests'],
  })
  preview(@SignedIn() account: Account, @Body({ schema: previewRequestSchema }) request: PreviewRequest) {
    return this.previews.preview(account, request);
  }
}
