import { randomUUID } from 'node:crypto';
import { Injectable } from '@nestjs/common';
import { HubError, validated, type Account } from '@toolway/access';
import { AuditTrail } from '@toolway/changes';
import { Credentials } from '@toolway/oauth';
import { parseJson } from '@toolway/protocol';
import { Errands, Replicas, type Errand } from '@toolway/replicas';
import { behind, instancesOf, serverSchema, WHOLLY, withKeptSecrets } from '@toolway/servers';
import { ControlsService, Supervisor, TrialsService, type Order } from '@toolway/supervision';
import { listAll } from '@toolway/upstreams';
import { Edits } from '../editing/edits.ts';
import { quoted } from '../editing/names.ts';
import { Readiness } from './readiness.ts';
import { noInstance, ServerEditor } from './server.editor.ts';
import {
  LONGEST_WAIT_MS,
  trialSchema,
  type ControlQuery,
  type ServerForm,
  type ServerTest,
  type ShownServer,
  type TrialQuery,
} from './server.schema.ts';

type Verb = 'start' | 'stop' | 'restart';

/** What is done to a server without changing its definition. */
@Injectable()
export class ServerOperations {
  private readonly ordered: Errand<{ verb: Verb; order: Order }>;

  constructor(
    private readonly edits: Edits,
    private readonly servers: ServerEditor,
    private readonly controls: ControlsService,
    private readonly readiness: Readiness,
    private readonly trials: TrialsService,
    private readonly credentials: Credentials,
    private readonly trail: AuditTrail,
    private readonly replicas: Replicas,
    supervisor: Supervisor,
    errands: Errands,
  ) {
    this.ordered = errands.define('servers.control', ({ verb, order }) =>
      supervisor.started.then(() => controls[verb](order)),
    );
  }

  async control(account: Account, verb: Verb, ref: string, query: ControlQuery): Promise<ShownServer> {
    const { instance: instanceId, replica, wait, timeoutMs } = query;
    const force = 'force' in query && query.force;
    const server = this.edits.current.servers.get(ref);
    const instances = instancesOf(server).filter(({ id }) => (instanceId ?? id) === id);
    if (instances.length === 0) throw noInstance(server, instanceId ?? '');
    if (verb !== 'stop' && !(server.enabled && instances.some(({ enabled }) => enabled))) {
      throw new HubError('wrong_state', 'It is disabled. An admin can enable it.');
    }
    const on = this.replicas.all.filter(({ name }) => (replica ?? name) === name);
    if (on.length === 0) throw new HubError('not_found', `There is no replica ${quoted(replica ?? '')}.`);
    const facts = { action: `server.${verb}`, targetId: server.id, targetName: server.name };
    await this.trail.note(account.actor, { ...facts, after: { instance: instanceId, replica, force } });

    const order = { serverId: server.id, instanceId, force };
    const others = on.filter(({ id }) => id !== this.replicas.self.id);
    if (others.length < on.length) this.controls[verb](order);
    await this.ordered.askEach(others, { verb, order });
    if (wait) await this.readiness.until({ ...order, state: wait, timeoutMs, done: 'The server was started, but' }, on);
    return this.servers.get(account, server.id);
  }

  async test(
    { actor, userId }: Account,
    form: Partial<ServerForm>,
    { server: ref, ...query }: TrialQuery,
  ): Promise<ServerTest> {
    const stored = ref === undefined ? undefined : this.edits.current.servers.get(ref);
    const given = validated(serverSchema, { name: stored?.name ?? 'test', ...form, id: stored?.id ?? randomUUID() });
    const timeoutMs = query.timeoutMs ?? Math.min(given.options.startTimeout, LONGEST_WAIT_MS);
    const server = { ...withKeptSecrets(given, stored), options: { ...given.options, startTimeout: timeoutMs } };
    // Only if it was given for the address that is tried.
    const credential = server.perUser ? this.credentials.complete(server, userId) : this.credentials.find(server, null);
    if (server.perUser && !credential)
      throw new HubError(
        'wrong_state',
        'A server that is per user is tested with your own credential. Save it, and connect to it first.',
      );
    const { connection } = behind(WHOLLY, server);
    await this.trail.note(actor, {
      action: 'server.test',
      targetId: stored?.id ?? null,
      targetName: server.name,
      after: { connection },
    });

    const deadline = performance.now() + timeoutMs;
    const { found, failure, output } = await this.trials.run(server, credential, async (upstream, handshake) => {
      const hasTools = Object.keys(handshake.capabilities).length === 0 || handshake.capabilities.tools;
      const leftMs = Math.max(Math.ceil(deadline - performance.now()), 1000);
      const texts = hasTools ? (await listAll(upstream, 'tools/list', 'tools', leftMs)).items : [];
      const tools = texts.flatMap((text) => trialSchema.shape.tools.element.safeParse(parseJson(text)).data ?? []);
      return { mcpRevision: handshake.revision, serverInfo: handshake.serverInfo, tools };
    });
    return { ok: !failure, failure, tools: [], ...found, output };
  }
}
