import { Injectable } from '@nestjs/common';
import { HubError, type Account } from '@toolway/access';
import { Environment } from '@toolway/environment';
import { CALLBACK_PATH, CodeFlow, Credentials } from '@toolway/oauth';
import { pageOf, type ListQuery, type Page } from '@toolway/rest';
import { isRemote } from '@toolway/servers';
import type { FastifyRequest } from 'fastify';
import { Edits } from '../editing/edits.ts';
import { quoted } from '../editing/names.ts';
import type { ConnectedUser, ServerSignIn, SignInRequest } from './connection.schema.ts';
import { SignInStates } from './sign-in-states.ts';

/** What admins see and do of a server's credentials: the hub's own sign-in, and who has connected. */
@Injectable()
export class ServerCredentialsService {
  constructor(
    private readonly edits: Edits,
    private readonly credentials: Credentials,
    private readonly flow: CodeFlow,
    private readonly signIns: SignInStates,
    private readonly environment: Environment,
  ) {}

  async signIn(ref: string, request: FastifyRequest): Promise<ServerSignIn> {
    const server = this.edits.current.servers.get(ref);
    const state = await this.signIns.of(server, null);
    const changedAt = state.isSignedIn ? this.credentials.find(server, null)?.changedAt : undefined;
    return {
      ...state,
      signedInAt: changedAt?.toISOString() ?? null,
      redirectUri: this.environment.addressFor(request) + CALLBACK_PATH,
    };
  }

  async beginSignIn(
    account: Account,
    ref: string,
    { returnToConsole }: SignInRequest,
    request: FastifyRequest,
  ): Promise<{ url: string }> {
    const server = this.edits.current.servers.get(ref);
    const { connection, perUser, name } = server;
    if (perUser)
      throw new HubError('wrong_state', 'Each user connects to this server by themselves, under "My connections".');
    if (isRemote(connection) && connection.oauth?.grant === 'client_credentials') {
      throw new HubError('wrong_state', 'The server uses client credentials, which need no sign-in.');
    }
    const address = this.environment.addressFor(request);
    const returnPath = returnToConsole ? `/servers/${encodeURIComponent(name)}` : undefined;
    return { url: await this.flow.begin(account, server, address, returnPath) };
  }

  async signOut({ actor }: Account, ref: string): Promise<void> {
    await this.flow.disconnect(actor, this.edits.current.servers.get(ref), null);
  }

  users(ref: string, query: ListQuery): Page<ConnectedUser> {
    const { servers, users } = this.edits.current;
    const server = servers.get(ref);
    const connected = this.credentials
      .allOf(server.id)
      .map(({ userId, changedAt }) => ({ userId, changedAt, username: users.namesOf([userId])[0] ?? '' }));
    return pageOf(connected, query, {
      orders: { username: ({ username }) => username, changedAt: ({ changedAt }) => changedAt.getTime() },
      idOf: ({ userId }) => userId,
      textOf: ({ username }) => username,
      show: ({ userId, username, changedAt }) => ({
        username,
        changedAt: changedAt.toISOString(),
        isComplete: this.credentials.complete(server, userId) !== undefined,
      }),
    });
  }

  async disconnectUser({ actor }: Account, ref: string, userRef: string): Promise<void> {
    const { servers, users } = this.edits.current;
    if (await this.flow.disconnect(actor, servers.get(ref), users.get(userRef).id)) return;
    throw new HubError('not_found', `${quoted(userRef)} has no credential for this server.`);
  }
}
