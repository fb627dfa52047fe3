import { Injectable } from '@nestjs/common';
import { can, HubError, type Account } from '@toolway/access';
import { FollowedFile } from '@toolway/config-files';
import { checkConditions, pageOf, type Page, type Preconditions } from '@toolway/rest';
import {
  behind,
  instancesOf,
  PARTLY,
  ServersService,
  WHOLLY,
  withKeptSecrets,
  type InstanceDefinition,
  type Server,
} from '@toolway/servers';
import { STATES } from '@toolway/supervision';
import type { Configuration } from '../editing/configuration.ts';
import { Editor, taken, type Order, type Saved } from '../editing/editor.ts';
import { Edits, type Edit } from '../editing/edits.ts';
import { quoted, type Names } from '../editing/names.ts';
import { References } from '../editing/references.ts';
import { answerTo } from '../editing/schemas.ts';
import { Fleet, type InstancesOf } from './fleet.ts';
import { Readiness } from './readiness.ts';
import { ServerStatus, stateOf } from './server-status.ts';
import {
  serverFormSchema,
  type InstanceForm,
  type ServerForm,
  type ServersQuery,
  type ShownServer,
  type WaitQuery,
} from './server.schema.ts';

export const noInstance = (server: Server, id: string): HubError =>
  new HubError('not_found', `The server ${quoted(server.name)} has no instance ${quoted(id)}.`);

function hasTag(server: Server, tag: string): boolean {
  const [name = '', value] = tag.split(/=(.*)/s);
  return [server, ...server.instances].some(
    ({ tags }) => Object.hasOwn(tags, name) && (value ?? tags[name]) === tags[name],
  );
}

@Injectable()
export class ServerEditor extends Editor<Server, ServerForm> {
  constructor(
    edits: Edits,
    private readonly servers: ServersService,
    private readonly references: References,
    private readonly fleet: Fleet,
    private readonly status: ServerStatus,
    private readonly readiness: Readiness,
    private readonly file: FollowedFile,
  ) {
    super(edits, serverFormSchema);
  }

  async list(account: Account, { state, enabled, failing, tag, ...query }: ServersQuery): Promise<Page<ShownServer>> {
    const running = await this.fleet.instances();
    const found = this.edits.current.servers.all.filter(
      (server) =>
        (state === undefined || stateOf(running(server.id)) === state) &&
        (enabled ?? server.enabled) === server.enabled &&
        (failing === undefined || running(server.id).some(({ isDown }) => isDown) === failing) &&
        (tag === undefined || hasTag(server, tag)),
    );
    return pageOf(found, query, {
      orders: { name: ({ name }) => name, state: ({ id }) => STATES.indexOf(stateOf(running(id))) },
      idOf: ({ id }) => id,
      textOf: ({ name, description }) => `${name} ${description}`,
      show: (server) => this.shown(account, server, running),
    });
  }

  async get(account: Account, ref: string): Promise<ShownServer> {
    const server = this.edits.current.servers.get(ref);
    return this.shown(account, server, await this.fleet.instances({ serverIds: [server.id] }));
  }

  async write(account: Account, order: Order, wait: WaitQuery) {
    return this.answer(account, await this.apply(account, order), wait);
  }

  /** With no form, deletes it. A server that lists no instance has the instance `0`, which stays beside a new one. */
  async writeInstance(
    account: Account,
    ref: string,
    id: string,
    form: InstanceForm | undefined,
    conditions: Preconditions,
    wait?: WaitQuery,
  ) {
    const saved = await this.edits.write(account, async (edit) => {
      const server = edit.stored.servers.get(ref);
      checkConditions(conditions, this.edits.etagOf(server), `The server ${quoted(ref)}`);
      const shown = this.formOf(server);
      const instances = new Map<string, InstanceDefinition>(instancesOf(shown).map((one) => [one.id, one]));
      const isNew = !instances.has(id);
      if (form) instances.set(id, { ...form, id });
      else if (!instances.delete(id)) throw noInstance(server, id);
      if (instances.size === 0)
        throw new HubError('wrong_state', 'This is the only instance. Disable or delete the server.');
      await this.save(edit, server.id, { ...shown, instances: [...instances.values()] }, server);
      return { id: server.id, isNew };
    });
    return this.answer(account, saved, wait);
  }

  protected editableIn({ servers }: Configuration): Names<Server> {
    return servers;
  }

  protected formOf({ id, ...fields }: Server): ServerForm {
    return behind(PARTLY, fields);
  }

  protected async save({ change, stored }: Edit, id: string, form: ServerForm, before?: Server): Promise<undefined> {
    // They would have the same endpoint.
    if (form.name !== before?.name && stored.groups.find(form.name)) throw taken('group', form.name);
    await this.servers.save(change, [{ ...withKeptSecrets(form, before), id }]);
  }

  protected async remove(edit: Edit, server: Server, force: boolean): Promise<void> {
    await this.references.clear(edit, 'server', server, force);
    await this.servers.remove(edit.change, [server.id]);
  }

  private shown(account: Account, server: Server, running: InstancesOf): ShownServer {
    const shown = behind(can(account, 'manage') ? PARTLY : WHOLLY, server);
    const inFile = this.file.stated.serverIds.has(server.id);
    return { ...shown, ...this.stampOf(server), inFile, status: this.status.of(account, server, running(server.id)) };
  }

  private async answer(account: Account, saved: Saved, wait: WaitQuery | undefined) {
    if (wait?.wait) {
      const done = 'The server is saved, but';
      await this.readiness.until({ state: 'ready', serverId: saved.id, timeoutMs: wait.timeoutMs, done });
    }
    return answerTo(saved, await this.get(account, saved.id));
  }
}
