import {
  applyDecorators,
  Controller,
  HttpCode,
  UseInterceptors,
  UsePipes,
  type CallHandler,
  type ExecutionContext,
  type NestInterceptor,
} from '@nestjs/common';
import { ApiBearerAuth, ApiExtension, ApiOperation, ApiResponse, ApiTags } from '@nestjs/swagger';
import { ERROR_STATUS, Permission, rolesWith, type ErrorCode, type RolePermission } from '@toolway/access';
import type { FastifyReply } from 'fastify';
import { map, type Observable } from 'rxjs';
import { z } from 'zod';
import { takeJsonBody } from './json-body.ts';
import { requestIn } from './rest-request.ts';
import { SchemaPipe } from './schema.pipe.ts';
import { refuseUndeclaredInput } from './undeclared-input.ts';

export const API_ROOT = 'api/v1';

const COMMON_ERRORS: ErrorCode[] = [
  'invalid_value',
  'invalid_request',
  'request_too_large',
  'unsupported_media_type',
  'headers_too_large',
];
const GUARD_ERRORS: ErrorCode[] = ['token_required', 'token_refused', 'forbidden'];
const PROBLEM = { 'application/problem+json': { schema: { $ref: '#/components/schemas/Problem' } } };

export interface OperationFacts {
  id: string;
  summary: string;
  permission: RolePermission | 'public';
  /** What it answers with as JSON. Nothing outside this schema leaves the hub. */
  result?: z.ZodType;
  /** The media types of an answer that the handler writes itself. */
  produces?: readonly string[];
  /** Whether it makes an item, and so answers 201. */
  creates?: 'always' | 'sometimes';
  errors?: readonly ErrorCode[];
  /** Fields of the body that are ignored. By default, those of the result in an item that is sent back. */
  readOnly?: readonly string[];
}

/** What a handler returns for an item that is new. */
export class Created<Item> {
  constructor(readonly item: Item) {}
}

class Exchange implements NestInterceptor {
  constructor(private readonly result: z.ZodType | undefined) {}

  async intercept(context: ExecutionContext, next: CallHandler<unknown>): Promise<Observable<unknown>> {
    const reply = context.switchToHttp().getResponse<FastifyReply>().header('cache-control', 'no-store');
    await takeJsonBody(requestIn(context));
    refuseUndeclaredInput(context);
    return next.handle().pipe(map((value) => this.shape(value, reply)));
  }

  private shape(value: unknown, reply: FastifyReply): unknown {
    if (value instanceof Created) return this.shape(value.item, reply.status(201));
    if (!this.result || value === undefined) return undefined;
    const body = this.result.parse(value) as { etag?: string };
    if (body.etag) void reply.header('etag', body.etag);
    return body;
  }
}

const isItem = (result: z.ZodType | undefined): result is z.ZodObject =>
  result instanceof z.ZodObject && 'etag' in result.shape;

/** The schema of an event stream is that of each event in it. */
const EVENT = {
  type: 'object',
  properties: { event: { type: 'string' }, data: { type: 'string', description: 'JSON.' } },
};

function successes({ result, produces, creates }: OperationFacts): MethodDecorator[] {
  if (produces) {
    const content = Object.fromEntries(
      produces.map((type) => [type, { schema: type === 'text/event-stream' ? EVENT : { type: 'string' } }]),
    );
    return [HttpCode(200), ApiResponse({ status: 200, description: 'Done.', content })];
  }
  if (!result) return [HttpCode(204), ApiResponse({ status: 204, description: 'Done.' })];
  const done = ApiResponse({ status: 200, description: 'Done.', standardSchema: result });
  const made = ApiResponse({ status: 201, description: 'Created.', standardSchema: result });
  return creates === 'always' ? [HttpCode(201), made] : [HttpCode(200), done, ...(creates ? [made] : [])];
}

function failures({ permission, errors = [] }: OperationFacts): MethodDecorator[] {
  const codes = [...COMMON_ERRORS, ...(permission === 'public' ? [] : GUARD_ERRORS), ...errors];
  const refusals = [...new Set(codes.map((code) => ERROR_STATUS[code]))].map((status) => {
    const description = codes.flatMap((code) => (ERROR_STATUS[code] === status ? `\`${code}\`` : [])).join(', ');
    return ApiResponse({ status, description, content: PROBLEM });
  });
  const description = 'The hub cannot serve the request, as with `database_unavailable` or `disk_full`.';
  return [...refusals, ApiResponse({ status: '5XX', description, content: PROBLEM })];
}

/** Says once who may use a route and what it answers: to the guard, the validation and the OpenAPI document. */
export function Operation(facts: OperationFacts): MethodDecorator {
  const { id, summary, permission, result, readOnly } = facts;
  const shown = !readOnly && isItem(result) ? Object.keys(result.shape) : [];
  const roles = permission === 'public' ? undefined : rolesWith(permission);
  return applyDecorators(
    Permission(permission),
    UseInterceptors(new Exchange(result)),
    UsePipes(new SchemaPipe(readOnly ?? [], shown)),
    ApiOperation({
      operationId: id,
      summary,
      ...(roles ? { description: `For: ${roles.join(', ')}.` } : { security: [] }),
    }),
    ...(roles ? [ApiBearerAuth(), ApiExtension('x-roles', roles)] : []),
    ...successes(facts),
    ...failures(facts),
  );
}

/** A controller of the REST API. */
export const Resource = (path: string, tag = path): ClassDecorator =>
  applyDecorators(Controller(`${API_ROOT}/${path}`), ApiTags(tag));
