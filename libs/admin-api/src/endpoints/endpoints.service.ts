import { Injectable } from '@nestjs/common';
import type { Account } from '@toolway/access';
import { Environment } from '@toolway/environment';
import { pageOf, type Page } from '@toolway/rest';
import { ViewsService, WHOLE_HUB } from '@toolway/view';
import type { FastifyRequest } from 'fastify';
import { viewerOf } from '../catalog/viewer.ts';
import type { EndpointsQuery, SnippetsQuery } from './endpoint.schema.ts';
import { CLIENTS, snippetOf, type ClientId } from './snippets.ts';

const KINDS = ['hub', 'group', 'server'] as const;

/** Where clients connect, and how to tell them. */
@Injectable()
export class EndpointsService {
  constructor(
    private readonly views: ViewsService,
    private readonly environment: Environment,
  ) {}

  /** A member gets the groups that are granted to them, and the servers that they reach. */
  list(account: Account, { kind, ...query }: EndpointsQuery, request: FastifyRequest): Page<object> {
    const { settings, groups } = this.views.snapshot;
    const viewer = viewerOf(account);
    const [grant] = viewer.grants;
    const { servers } = this.views.of(WHOLE_HUB, viewer);
    const groupNames = new Set([...groups.values()].map(({ name }) => name));
    const all = [
      ...(settings['routing.enableGlobalRoute'] && (grant.all || servers.length > 0)
        ? [{ kind: 'hub', name: '', path: '', description: '' } as const]
        : []),
      ...[...groups.values()]
        .filter(({ id }) => grant.all || grant.groupIds.includes(id))
        .map(
          ({ id, name, description }) =>
            ({ kind: 'group', name, path: settings['routing.enableGroupNameRoute'] ? name : id, description }) as const,
        ),
      ...servers
        .filter(({ name }) => !groupNames.has(name))
        .map(({ name, description }) => ({ kind: 'server', name, path: name, description }) as const),
    ];
    return pageOf(
      all.filter((one) => (kind ?? one.kind) === one.kind),
      query,
      {
        orders: { kind: (one) => KINDS.indexOf(one.kind), path: ({ path }) => path },
        idOf: ({ path }) => path,
        textOf: ({ name, path, description }) => `${name} ${path} ${description}`,
        show: (one) => {
          const view = this.views.of(this.views.endpointAt(one.path), viewer);
          const [url, smartUrl] = [this.urlOf(request, one.path), this.urlOf(request, `$smart/${one.path}`)];
          return {
            ...one,
            mode: view.mode,
            url,
            smartUrl,
            openapiUrl: `${this.urlOf(request, one.path, 'rest')}/openapi.json`,
            toolCount: view.list('tools').length,
          };
        },
      },
    );
  }

  snippets({ endpoint = '', client, ...query }: SnippetsQuery, request: FastifyRequest): Page<object> {
    this.views.endpointAt(endpoint);
    const { settings } = this.views.snapshot;
    const headers = settings['routing.enableBearerAuth']
      ? { [settings['routing.bearerAuthHeaderName']]: 'Bearer <key>' }
      : undefined;
    const address = { url: this.urlOf(request, endpoint), headers };
    return pageOf(client ? [client] : (Object.keys(CLIENTS) as ClientId[]), query, {
      orders: { name: (id) => CLIENTS[id].name },
      idOf: (id) => id,
      textOf: (id) => CLIENTS[id].name,
      show: (id) => snippetOf(id, address),
    });
  }

  /** Encoded, also since a shell would read "$smart" as a variable. */
  private urlOf(request: FastifyRequest, path: string, root = 'mcp'): string {
    const parts = path.split('/').filter(Boolean).map(encodeURIComponent);
    return [`${this.environment.addressFor(request)}/${root}`, ...parts].join('/');
  }
}
