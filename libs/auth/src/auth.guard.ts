import { Injectable, type CanActivate, type ExecutionContext } from '@nestjs/common';
import { Reflector } from '@nestjs/core';
import { HubError, Permission, type Principal } from '@toolway/access';
import type { FastifyRequest } from 'fastify';
import { PrincipalsService } from './principals.service.ts';

/** A request to a route with the `mcp` permission. */
export interface AuthenticatedRequest extends FastifyRequest {
  principal: Principal;
}

/** Stands before every route, and enforces the permission that it declares. */
@Injectable()
export class AuthGuard implements CanActivate {
  constructor(
    private readonly reflector: Reflector,
    private readonly principals: PrincipalsService,
  ) {}

  canActivate(context: ExecutionContext): boolean {
    const permission: string | undefined = this.reflector.get(Permission, context.getHandler());
    if (permission === 'public') return true;
    if (permission !== 'mcp') throw new HubError('forbidden', 'This route declares no permission.');
    const request = context.getArgByIndex<AuthenticatedRequest>(0);
    request.principal = this.principals.authenticate(request);
    return true;
  }
}
