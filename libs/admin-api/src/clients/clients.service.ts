import { Injectable } from '@nestjs/common';
import { HubError, timeSchema, type Account } from '@toolway/access';
import { PrincipalsService } from '@toolway/auth';
import { AuditTrail } from '@toolway/changes';
import { SessionsService, type Session } from '@toolway/mcp-transport';
import { Errands, Replicas, type Errand } from '@toolway/replicas';
import { listQuery, pageOf, queryText, type Page } from '@toolway/rest';
import { z } from 'zod';
import { quoted } from '../editing/names.ts';

export const clientSchema = z
  .object({
    id: z.string().describe("As the hub's log names the session."),
    name: z.string().describe('What the client called itself. Empty once every replica that knew it has stopped.'),
    replicas: z.array(z.string()).describe('Those that it has reached.'),
    transport: z.enum(['http', 'sse', 'listen']),
    mcpRevision: z.string(),
    endpoint: z.string(),
    principalId: z.string(),
    principalName: z.string(),
    username: z.string().nullable(),
    openedAt: timeSchema,
    lastUsedAt: timeSchema,
    calls: z.int(),
    searches: z.int(),
    openRequests: z.int(),
  })
  .meta({ id: 'Client' });

export const clientsQuery = listQuery('-lastUsedAt', 'openedAt', 'calls', 'name').extend({
  key: queryText.optional(),
  user: queryText.optional(),
});
export type ClientsQuery = z.output<typeof clientsQuery>;

type Client = z.output<typeof clientSchema>;

/** Two replicas' copies of one session. */
const merged = (one: Client, other: Client): Client => ({
  ...one,
  name: one.name || other.name,
  replicas: [...one.replicas, ...other.replicas].sort(),
  openedAt: one.openedAt < other.openedAt ? one.openedAt : other.openedAt,
  lastUsedAt: one.lastUsedAt > other.lastUsedAt ? one.lastUsedAt : other.lastUsedAt,
  calls: one.calls + other.calls,
  searches: one.searches + other.searches,
  openRequests: one.openRequests + other.openRequests,
});

/** The clients that have a session on some replica. */
@Injectable()
export class ClientsService {
  private readonly listed: Errand<{ id?: string }, Client[]>;
  private readonly ended: Errand<string>;

  constructor(
    private readonly sessions: SessionsService,
    private readonly principals: PrincipalsService,
    private readonly replicas: Replicas,
    private readonly trail: AuditTrail,
    errands: Errands,
  ) {
    this.listed = errands.define('clients.list', ({ id }) => this.here(id).map((session) => this.show(session)));
    this.ended = errands.define('clients.end', (id: string) => this.endHere(id));
  }

  async list({ key, user, ...query }: ClientsQuery): Promise<Page<Client>> {
    const found = (await this.everywhere()).filter(({ principalId }) => {
      const { name, user: owner } = this.principals.find(principalId) ?? {};
      return (
        (key === undefined || [principalId, name].includes(key)) &&
        (user === undefined || [owner?.id, owner?.username].includes(user))
      );
    });
    return pageOf(found, query, {
      orders: {
        lastUsedAt: ({ lastUsedAt }) => lastUsedAt,
        openedAt: ({ openedAt }) => openedAt,
        calls: ({ calls }) => calls,
        name: ({ name }) => name,
      },
      idOf: ({ id }) => id,
      textOf: ({ name, endpoint, principalName }) => `${name} ${endpoint} ${principalName}`,
      show: (client) => client,
    });
  }

  async end({ actor }: Account, id: string): Promise<void> {
    const [client] = await this.everywhere(id);
    if (!client) throw new HubError('not_found', `There is no client ${quoted(id)}.`);
    await this.trail.note(actor, {
      action: 'client.end',
      targetId: id,
      targetName: client.principalName,
      before: { endpoint: client.endpoint },
    });
    await Promise.all([this.endHere(id), this.ended.askEach(this.replicas.others, id)]);
  }

  private async everywhere(id?: string): Promise<Client[]> {
    const others = (await this.listed.gather({ id })).flatMap(({ result }) => result);
    const clients = new Map<string, Client>();
    for (const client of [...this.here(id).map((session) => this.show(session)), ...others]) {
      const known = clients.get(client.id);
      clients.set(client.id, known ? merged(known, client) : client);
    }
    return [...clients.values()];
  }

  private here(id: string | undefined): Session[] {
    return [...this.sessions.all].filter(({ label }) => (id ?? label) === label);
  }

  private async endHere(id: string): Promise<void> {
    for (const session of this.here(id)) await this.sessions.end(session, 'an operator ended it');
  }

  private show(session: Session): Client {
    const { label, clientName, transport, revision, path, principalId, calls, searches } = session;
    const principal = this.principals.find(principalId);
    return {
      id: label,
      name: clientName,
      replicas: [this.replicas.self.name],
      transport,
      mcpRevision: revision,
      endpoint: path,
      principalId,
      principalName: principal?.name ?? '',
      username: principal?.user?.username ?? null,
      openedAt: new Date(session.openedAt).toISOString(),
      lastUsedAt: new Date(session.usedAt).toISOString(),
      calls,
      searches,
      openRequests: session.requests.length,
    };
  }
}
