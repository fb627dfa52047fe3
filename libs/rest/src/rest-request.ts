import { createParamDecorator, type ExecutionContext } from '@nestjs/common';
import type { Account } from '@toolway/access';
import type { FastifyRequest } from 'fastify';

export interface RestRequest extends FastifyRequest {
  /** Set by the guard, on a route whose permission is a role's. */
  account?: Account;
  bodyText?: string;
}

export const requestIn = (context: ExecutionContext): RestRequest => context.switchToHttp().getRequest<RestRequest>();

export const SignedIn = createParamDecorator((_: unknown, context) => requestIn(context).account);

/** The body as it was sent, for a route that relays a part of it. */
export const BodyText = createParamDecorator((_: unknown, context) => requestIn(context).bodyText);
