import { Injectable } from '@nestjs/common';
import { GRANT_ALL, HubError, principalOf, type ErrorCode, type Principal } from '@toolway/access';
import { ChangesService, type Tracked } from '@toolway/changes';
import { Environment } from '@toolway/environment';
import { SettingsService } from '@toolway/settings';
import type { FastifyRequest } from 'fastify';
import type { EntityManager } from 'typeorm';
import { KeysService } from './keys.service.ts';
import { isLocalRequest } from './local-request.ts';
import { hashToken } from './tokens.ts';
import { UsersService } from './users.service.ts';

const ANONYMOUS = 'anonymous';
const NEW_KEY = 'Whoever runs the hub can add a key under "bearerKeys" in its config file.';

interface Principals {
  byId: Map<string, Principal>;
  byTokenHash: Map<string, Principal>;
}

/** Says who a request is from, out of memory alone. */
@Injectable()
export class PrincipalsService {
  private readonly principals: Tracked<Principals>;

  constructor(
    changes: ChangesService,
    private readonly users: UsersService,
    private readonly keys: KeysService,
    private readonly settings: SettingsService,
    private readonly environment: Environment,
  ) {
    this.principals = changes.track({ byId: new Map(), byTokenHash: new Map() }, (manager) => this.load(manager));
  }

  /** Of the keys that are in force. */
  get keyNames(): string[] {
    return Array.from(this.principals.current.byTokenHash.values(), ({ name }) => name);
  }

  /** The principal as it stands now; nothing once it has been revoked. */
  find(id: string): Principal | undefined {
    return this.principals.current.byId.get(id);
  }

  authenticate(request: FastifyRequest): Principal {
    const header = this.settings.current['routing.bearerAuthHeaderName'];
    const credential = request.headers[header.toLowerCase()];
    if (credential) {
      const token = String(credential).replace(/^Bearer\s+/i, '');
      const principal = this.principals.current.byTokenHash.get(hashToken(token));
      if (principal) return principal;
      throw refusal('key_refused', `The key is unknown or disabled. ${NEW_KEY}`, ', error="invalid_token"');
    }

    const anonymous = this.find(ANONYMOUS);
    if (anonymous && (this.environment.allowRemoteAnonymous || isLocalRequest(request))) return anonymous;
    const remedy = `Send the header "${header}: Bearer <key>"`;
    throw refusal(
      'key_required',
      anonymous
        ? `Anonymous access covers only clients on the hub's own machine. ${remedy}, or start the hub with TOOLWAY_ALLOW_ANONYMOUS=true.`
        : `A key is required. ${remedy}. ${NEW_KEY}`,
    );
  }

  private async load(manager: EntityManager): Promise<Principals> {
    const principals: Principals = { byId: new Map(), byTokenHash: new Map() };
    const users = new Map((await this.users.list(manager)).map((user) => [user.id, user]));
    for (const key of await this.keys.list(manager)) {
      const owner = key.ownerId === null ? undefined : users.get(key.ownerId);
      if (!key.enabled || (key.ownerId !== null && !owner?.enabled)) continue;
      const principal = principalOf({
        kind: 'key',
        id: key.id,
        name: key.name,
        user: owner && { id: owner.id, username: owner.username, isAdmin: owner.role === 'admin' },
        grants: [key.grant, owner?.role === 'member' ? owner.grant : GRANT_ALL],
      });
      principals.byId.set(key.id, principal);
      principals.byTokenHash.set(key.tokenHash, principal);
    }

    const settings = await this.settings.read(manager);
    if (!settings['routing.enableBearerAuth']) {
      const grants = [settings['routing.anonymousGrant']] as const;
      principals.byId.set(
        ANONYMOUS,
        principalOf({ kind: 'anonymous', id: ANONYMOUS, name: ANONYMOUS, user: undefined, grants }),
      );
    }
    return principals;
  }
}

function refusal(code: ErrorCode, message: string, challenge = ''): HubError {
  return new HubError(code, message, { 'www-authenticate': `Bearer realm="Toolway"${challenge}` });
}
