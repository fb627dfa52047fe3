import { Injectable, type ExecutionContext } from '@nestjs/common';
import { JwtService } from '@nestjs/jwt';
import { AuthGuard, PassportStrategy } from '@nestjs/passport';
import { Secrets } from '@toolway/database';
import { Environment } from '@toolway/environment';
import { ExtractJwt, Strategy } from 'passport-jwt';
import { z } from 'zod';
import { Refusal } from '../refusals.ts';

const AUDIENCE = 'toolway-admin-api';

/** `sid` names the sign-in. */
const claimsSchema = z.object({ sub: z.uuid(), sid: z.string(), exp: z.number() });
export type Claims = z.output<typeof claimsSchema>;

interface JwtRequest {
  signingKey: Buffer;
  user: Claims;
}

/** Passport keeps one strategy for the whole process, so the hub's key comes with the request. */
@Injectable()
export class JwtStrategy extends PassportStrategy(Strategy) {
  constructor() {
    super({
      jwtFromRequest: ExtractJwt.fromAuthHeaderAsBearerToken(),
      secretOrKeyProvider: (request: JwtRequest, _token, done) => done(null, request.signingKey),
      algorithms: ['HS256'],
      audience: AUDIENCE,
    });
  }

  validate(payload: unknown): Claims | undefined {
    return claimsSchema.safeParse(payload).data;
  }
}

/** Signs the short-lived tokens of sign-ins, and reads them back. */
@Injectable()
export class Jwts extends AuthGuard('jwt') {
  private readonly signer = new JwtService();

  constructor(
    private readonly secrets: Secrets,
    private readonly environment: Environment,
  ) {
    super();
  }

  private get key(): Buffer {
    const { jwtSecret } = this.environment;
    return jwtSecret === undefined ? this.secrets.deriveKey('jwt') : Buffer.from(jwtSecret);
  }

  sign(claims: Claims): string {
    return this.signer.sign(claims, { secret: this.key, algorithm: 'HS256', audience: AUDIENCE });
  }

  async claimsIn(context: ExecutionContext): Promise<Claims> {
    const request = context.switchToHttp().getRequest<JwtRequest>();
    request.signingKey = this.key;
    await this.canActivate(context);
    return request.user;
  }

  // eslint-disable-next-line @typescript-eslint/no-unnecessary-type-parameters -- The signature is Nest's.
  override handleRequest<Found>(_error: unknown, claims: unknown, info: Error | undefined): Found {
    if (claims) return claims as Found;
    throw new Refusal(
      'token_refused',
      info?.name === 'TokenExpiredError'
        ? 'The token has expired. Renew it at /api/v1/auth/refresh, or sign in again.'
        : 'This is not the token of a sign-in, or an API token. An MCP key or access token does not open the REST API.',
    );
  }
}
