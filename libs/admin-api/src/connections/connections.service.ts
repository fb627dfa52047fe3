import { Injectable } from '@nestjs/common';
import { HubError, invalid, type Account } from '@toolway/access';
import { SourceLimit } from '@toolway/auth';
import { PersonalOffers } from '@toolway/catalog';
import { Environment } from '@toolway/environment';
import { CodeFlow, Credentials, NO_VALUES, type Values } from '@toolway/oauth';
import { pageOf, type ListQuery, type Page } from '@toolway/rest';
import type { PerUser, Server } from '@toolway/servers';
import { Supervisor } from '@toolway/supervision';
import { ViewsService, WHOLE_HUB } from '@toolway/view';
import type { FastifyRequest } from 'fastify';
import { Names, quoted } from '../editing/names.ts';
import type { GivenValues, ShownConnection } from './connection.schema.ts';
import { SignInStates } from './sign-in-states.ts';

const CHANGES_PER_MINUTE = 60;
const KINDS = ['headers', 'env'] as const;

type PersonalServer = Server & { perUser: PerUser };

function merged({ perUser }: PersonalServer, stored: Values, given: GivenValues): Values {
  const isDeclared = (kind: keyof Values, name: string): boolean => perUser[kind].some((field) => field.name === name);
  const strays = KINDS.flatMap((kind) =>
    Object.keys(given[kind]).flatMap((name) => (isDeclared(kind, name) ? [] : `${kind}.${name}`)),
  );
  if (strays.length > 0)
    throw invalid(strays.map((field) => ({ field, detail: 'is not a value that this server takes from its users' })));
  const of = (kind: keyof Values): Values['env'] =>
    Object.fromEntries(
      Object.entries({ ...stored[kind], ...given[kind] }).flatMap(([name, text]) =>
        text !== null && isDeclared(kind, name) ? [[name, text]] : [],
      ),
    );
  return { headers: of('headers'), env: of('env') };
}

function refuseLocalAdmin({ actor }: Account): void {
  if (actor.kind !== 'local') return;
  throw new HubError(
    'forbidden',
    "The local admin is no user, and so has no connections. Give --url and a user's API token, which `toolway tokens add NAME --owner USER` makes.",
  );
}

/** A user's own credentials for the servers that they may use. Nobody reads a value back. */
@Injectable()
export class ConnectionsService {
  private readonly limit = new SourceLimit(CHANGES_PER_MINUTE);

  constructor(
    private readonly views: ViewsService,
    private readonly credentials: Credentials,
    private readonly flow: CodeFlow,
    private readonly signIns: SignInStates,
    private readonly offers: PersonalOffers,
    private readonly supervisor: Supervisor,
    private readonly environment: Environment,
  ) {}

  async list(account: Account, query: ListQuery): Promise<Page<ShownConnection>> {
    const page = pageOf(this.serversOf(account, true).all, query, {
      orders: { server: ({ name }) => name },
      idOf: ({ id }) => id,
      textOf: ({ name, description }) => `${name} ${description}`,
      show: (server) => this.shown(account, server),
    });
    return { ...page, items: await Promise.all(page.items) };
  }

  /** It tries a credential that has not been tried on this replica. */
  get(account: Account, ref: string): Promise<ShownConnection> {
    const server = this.serversOf(account).get(ref);
    this.offers.unreadSince(server, account.userId);
    return this.shown(account, server);
  }

  async setValues(account: Account, ref: string, given: GivenValues): Promise<ShownConnection> {
    const server = this.serversOf(account).get(ref);
    await this.limit.count(account.userId);
    await this.credentials.setValues(account.actor, server, account.userId, (stored) => merged(server, stored, given));
    return this.get(account, server.id);
  }

  async beginSignIn(account: Account, ref: string, request: FastifyRequest): Promise<{ url: string }> {
    const server = this.serversOf(account).get(ref);
    if (!server.perUser.oauth)
      throw new HubError('wrong_state', `The server ${quoted(server.name)} takes values, and no sign-in.`);
    const address = this.environment.addressFor(request);
    return { url: await this.flow.begin(account, server, address, '/connections/callback') };
  }

  async finishSignIn(account: Account, query: string): Promise<ShownConnection> {
    refuseLocalAdmin(account);
    const { id } = await this.flow.finish(new URLSearchParams(query), account.actor, account.userId);
    return this.get(account, id);
  }

  async disconnect(account: Account, ref: string): Promise<void> {
    await this.flow.disconnect(account.actor, this.serversOf(account, true).get(ref), account.userId);
  }

  /** `withLeftovers` adds those that they may no longer use, but still have a credential for. */
  private serversOf(account: Account, withLeftovers = false): Names<PersonalServer> {
    refuseLocalAdmin(account);
    const { principal, userId } = account;
    const usable = new Set(this.views.of(WHOLE_HUB, principal).servers);
    const servers = [...this.views.snapshot.servers.values()]
      .filter((server): server is PersonalServer => server.perUser !== undefined)
      .filter((server) => usable.has(server) || (withLeftovers && this.credentials.find(server, userId)));
    return new Names('per-user server', servers, ({ name }) => name);
  }

  private async shown({ userId }: Account, server: PersonalServer): Promise<ShownConnection> {
    const signIn = server.perUser.oauth ? await this.signIns.of(server, userId) : null;
    const credential = this.credentials.find(server, userId);
    const values = credential ? this.credentials.valuesOf(credential) : NO_VALUES;
    const offer = this.offers.of(server, userId)?.offer;
    return {
      server: server.name,
      description: server.description,
      state: credential ? this.stateOf(server, userId, offer !== undefined) : 'not-connected',
      changedAt: credential?.changedAt.toISOString() ?? null,
      toolCount: offer ? (offer.lists.tools?.items.length ?? 0) : null,
      signIn,
      fields: KINDS.flatMap((kind) =>
        server.perUser[kind].map(({ name, description, required }) => ({
          kind,
          name,
          description,
          required,
          isSet: Object.hasOwn(values[kind], name),
        })),
      ),
    };
  }

  private stateOf(server: Server, userId: string, isRead: boolean): ShownConnection['state'] {
    if (!this.credentials.complete(server, userId)) return 'incomplete';
    const copy = this.supervisor.copyOfUser(server.id, userId);
    const code = copy?.ready ? undefined : copy?.failures.last?.failure.code;
    if (code) return code === 'unauthorized' || code === 'needs_sign_in' ? 'refused' : 'failing';
    if (this.offers.isFailing(server, userId)) return 'failing';
    return copy && !isRead ? 'connecting' : 'connected';
  }
}
