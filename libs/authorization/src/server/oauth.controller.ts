import { Controller, Get, Param, Post, Req, Res } from '@nestjs/common';
import { Permission } from '@toolway/access';
import type { FastifyReply, FastifyRequest } from 'fastify';
import { ProtectedResources, RESOURCE_METADATA } from '../protected-resources.ts';
import { AuthorizationServer } from './authorization-server.ts';
import { ROUTES } from './providers.ts';

const withPaths = (...names: string[]): string[] => names.flatMap((name) => [name, `${name}/*`]);

/** The routes that OAuth's own standards describe. */
@Controller()
export class OAuthController {
  constructor(
    private readonly server: AuthorizationServer,
    private readonly resources: ProtectedResources,
  ) {}

  @Get(withPaths(RESOURCE_METADATA))
  @Permission('public')
  describeResource(@Req() request: FastifyRequest) {
    return this.resources.metadata(request);
  }

  @Get(withPaths('/.well-known/oauth-authorization-server', '/.well-known/openid-configuration'))
  @Permission('public')
  describeServer(@Param('*') path: string | undefined, @Req() request: FastifyRequest, @Res() reply: FastifyReply) {
    return this.server.describe(path, request, reply);
  }

  @Get(ROUTES.authorization)
  @Permission('public')
  authorize(@Req() request: FastifyRequest, @Res() reply: FastifyReply) {
    return this.server.authorize(request, reply);
  }

  @Get([`${ROUTES.authorization}/:id`, ROUTES.jwks])
  @Permission('public')
  forward(@Req() request: FastifyRequest, @Res() reply: FastifyReply) {
    return this.server.forward(request, reply);
  }

  @Post(ROUTES.registration)
  @Permission('public')
  register(@Req() request: FastifyRequest, @Res() reply: FastifyReply) {
    return this.server.register(request, reply);
  }

  @Post(ROUTES.token)
  @Permission('public')
  issue(@Req() request: FastifyRequest, @Res() reply: FastifyReply) {
    return this.server.issue(request, reply);
  }

  @Post(ROUTES.revocation)
  @Permission('public')
  revoke(@Req() request: FastifyRequest, @Res() reply: FastifyReply) {
    return this.server.revoke(request, reply);
  }
}
