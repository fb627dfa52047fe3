import { Injectable, type CanActivate, type ExecutionContext } from '@nestjs/common';
import { Reflector } from '@nestjs/core';
import {
  can,
  HubError,
  Permission,
  rolesWith,
  type Account,
  type Principal,
  type RolePermission,
  type RoutePermission,
} from '@toolway/access';
import { Environment } from '@toolway/environment';
import type { RestRequest } from '@toolway/rest';
import type { FastifyRequest } from 'fastify';
import { AccountsService } from './accounts.service.ts';
import { PrincipalsService } from './principals.service.ts';
import { isFromScraper } from './scraper.ts';

/** A request to a route with the `mcp` permission. */
export interface AuthenticatedRequest extends FastifyRequest {
  principal: Principal;
}

function lacking({ role, actor }: Account, permission: RolePermission): HubError {
  const roles = rolesWith(permission);
  const held =
    actor.token === undefined
      ? `Yours is ${role}`
      : roles.includes(role)
        ? "This API token's owner has none of them"
        : `This API token's is ${role}`;
  return new HubError('forbidden', `This needs one of the roles: ${roles.join(', ')}. ${held}.`);
}

/** Stands before every route, and enforces the permission that it declares. */
@Injectable()
export class AuthGuard implements CanActivate {
  constructor(
    private readonly reflector: Reflector,
    private readonly principals: PrincipalsService,
    private readonly accounts: AccountsService,
    private readonly environment: Environment,
  ) {}

  canActivate(context: ExecutionContext): boolean | Promise<boolean> {
    const permission = this.reflector.get(Permission, context.getHandler()) as RoutePermission | undefined;
    if (permission === undefined) throw new HubError('forbidden', 'This route declares no permission.');
    if (permission === 'public') return true;
    if (permission === 'scrape') {
      const { metricsToken } = this.environment;
      return isFromScraper(context.getArgByIndex<FastifyRequest>(0), metricsToken) || this.admit(context, 'observe');
    }
    if (permission !== 'mcp') return this.admit(context, permission);
    const request = context.getArgByIndex<AuthenticatedRequest>(0);
    const found = this.principals.authenticate(request);
    if (found instanceof Promise) return found.then((principal) => Boolean((request.principal = principal)));
    request.principal = found;
    return true;
  }

  private async admit(context: ExecutionContext, permission: RolePermission): Promise<true> {
    const account = await this.accounts.authenticate(context);
    context.getArgByIndex<RestRequest>(0).account = account;
    if (can(account, permission)) return true;
    throw lacking(account, permission);
  }
}
