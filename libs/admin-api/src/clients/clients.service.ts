import { Injectable } from '@nestjs/common';
import { HubError, timeSchema, type Account } from '@toolway/access';
import { PrincipalsService } from '@toolway/auth';
import { AuditTrail } from '@toolway/changes';
import { SessionsService, type Session } from '@toolway/mcp-transport';
import { Replicas } from '@toolway/replicas';
import { listQuery, pageOf, queryText, type Page } from '@toolway/rest';
import { z } from 'zod';
import { quoted } from '../editing/names.ts';

export const clientSchema = z
  .object({
    id: z.string().describe("As the hub's log names the session."),
    name: z.string().describe('What the client called itself, if it did on this replica.'),
    replica: z.string(),
    transport: z.enum(['http', 'sse', 'listen']),
    revision: z.string(),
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

/** The clients that have a session on this replica. */
@Injectable()
export class ClientsService {
  constructor(
    private readonly sessions: SessionsService,
    private readonly principals: PrincipalsService,
    private readonly replicas: Replicas,
    private readonly trail: AuditTrail,
  ) {}

  list({ key, user, ...query }: ClientsQuery): Page<z.output<typeof clientSchema>> {
    const found = [...this.sessions.all].filter(({ principalId }) => {
      const { name, user: owner } = this.principals.find(principalId) ?? {};
      return (
        (key === undefined || [principalId, name].includes(key)) &&
        (user === undefined || [owner?.id, owner?.username].includes(user))
      );
    });
    return pageOf(found, query, {
      orders: {
        lastUsedAt: ({ usedAt }) => usedAt,
        openedAt: ({ openedAt }) => openedAt,
        calls: ({ calls }) => calls,
        name: ({ clientName }) => clientName,
      },
      idOf: ({ label }) => label,
      textOf: ({ clientName, path, principalId }) =>
        `${clientName} ${path} ${this.principals.find(principalId)?.name ?? ''}`,
      show: (session) => this.show(session),
    });
  }

  async end({ actor }: Account, id: string): Promise<void> {
    const session = [...this.sessions.all].find(({ label }) => label === id);
    if (!session) throw new HubError('not_found', `This replica has no client ${quoted(id)}.`);
    const { principalName, endpoint } = this.show(session);
    await this.trail.note(actor, {
      action: 'client.end',
      targetId: id,
      targetName: principalName,
      before: { endpoint },
    });
    await this.sessions.end(session, 'an operator ended it');
  }

  private show(session: Session): z.output<typeof clientSchema> {
    const { label, clientName, transport, revision, path, principalId, calls, searches } = session;
    const principal = this.principals.find(principalId);
    return {
      id: label,
      name: clientName,
      replica: this.replicas.self.name,
      transport,
      revision,
      endpoint: path,
      principalId,
      principalName: principal?.name ?? '',
      username: principal?.user?.username ?? null,
      openedAt: new Date(session.openedAt).toISOString(),
      lastUsedAt: new Date(session.usedAt).toISOString(),
      calls,
      searches,
      openRequests: session.requests?.size ?? 0,
    };
  }
}
