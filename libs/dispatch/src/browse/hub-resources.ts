import { Injectable } from '@nestjs/common';
import { resultOf, toJsonText, type JsonText, type Payload, type Reply } from '@toolway/protocol';
import { descriptionOf } from '@toolway/search';
import type { Server } from '@toolway/servers';
import { SettingsService } from '@toolway/settings';
import { Supervisor } from '@toolway/supervision';
import { qualified, type Entry, type View } from '@toolway/view';
import { Arrivals } from '../arrivals.ts';
import type { Context } from '../context.ts';
import { Dispatch } from '../dispatch.ts';
import { unknownResource } from '../errors.ts';
import { briefOf, laidOut, toolsOf } from './shapes.ts';
import { GUIDE, guideFor } from './use-guide.ts';

const JSON_TYPE = 'application/json';
const SCHEME = /^[a-z][\w+.-]*:(?:\/\/)?/i;
const STATUSES = { up: 'online', starting: 'starting', down: 'offline' };

const uriOf = ({ name }: Server): string => `hub://servers/${encodeURIComponent(name)}`;

const resourcesOf = (view: View, server: Server, kind: 'resources' | 'resourceTemplates' = 'resources'): Entry[] =>
  view.list(kind).filter((entry) => entry.server === server);

/** The `hub://` resources of the mode `browse`, in the shapes of MCP-Hub-Lite. */
@Injectable()
export class HubResources {
  constructor(
    private readonly arrivals: Arrivals,
    private readonly supervisor: Supervisor,
    private readonly dispatch: Dispatch,
    private readonly settings: SettingsService,
  ) {}

  list(view: View): JsonText[] {
    const servers = view.servers.map((server) => {
      return { uri: uriOf(server), name: server.name, description: descriptionOf(view, server), mimeType: JSON_TYPE };
    });
    return [GUIDE, ...servers].map(toJsonText);
  }

  async read(context: Context, uri: string, params: Payload): Promise<Reply> {
    if (uri === GUIDE.uri) {
      const text = guideFor(context, this.settings.current);
      return resultOf({ contents: [{ uri, mimeType: GUIDE.mimeType, text }] });
    }
    const view = await this.arrivals.settledView(context, 'resources');
    const [, name, rest = ''] = /^hub:\/\/servers\/([^/]+)(?:\/(.*))?$/s.exec(uri) ?? [];
    const server = view.servers.find((one) => name === one.name || name === encodeURIComponent(one.name));
    const instance = server && view.instancesOf(server).find(({ index }) => rest.startsWith(`${index}/`));
    const own = instance && ownUri(view, server, rest.slice(rest.indexOf('/') + 1));
    if (own) {
      const target = { kind: 'resources', name: qualified(own, server.id), instanceId: instance.id } as const;
      return this.dispatch.call(context, target, params);
    }
    const content = server && this.contentOf(view, server, rest);
    if (!content) throw unknownResource(context, view, uri);
    return resultOf({ contents: [{ uri, mimeType: JSON_TYPE, text: laidOut(content) }] });
  }

  private contentOf(view: View, server: Server, part: string): object | undefined {
    const tools = toolsOf(view, server).map(briefOf);
    const resources = view.instancesOf(server).flatMap(({ index }) =>
      resourcesOf(view, server).map(({ definition, item }) => {
        return { ...definition, uri: `${uriOf(server)}/${index}/${item.key.replace(SCHEME, '')}` };
      }),
    );
    if (part !== '') return part === 'tools' ? tools : part === 'resources' ? resources : undefined;
    const readyAt = this.supervisor.poolOf(server.id)?.lead?.readyAt;
    return {
      name: server.name,
      status: STATUSES[this.supervisor.availabilityOf(server.id)],
      toolsCount: tools.length,
      tools: Object.fromEntries(tools.map(({ name, description }) => [name, description])),
      resourcesCount: resources.length,
      tags: view.instancesOf(server).map(({ tags }) => tags),
      // An instance that is ready has passed its last probe.
      lastHeartbeat: readyAt === undefined ? 0 : Date.now(),
      uptime: readyAt === undefined ? 0 : Date.now() - readyAt,
      description: descriptionOf(view, server),
    };
  }
}

/** The `hub://` form drops the scheme, so it is taken from the resource, or else the template, that fits. */
function ownUri(view: View, server: Server, bare: string): string | undefined {
  const listed = resourcesOf(view, server).find(({ item }) => item.key.replace(SCHEME, '') === bare);
  const template = resourcesOf(view, server, 'resourceTemplates').find(({ item }) =>
    bare.startsWith(item.key.replace(SCHEME, '').replace(/\{.*/s, '')),
  );
  return listed?.item.key ?? (template && `${SCHEME.exec(template.item.key)?.[0] ?? ''}${bare}`);
}
