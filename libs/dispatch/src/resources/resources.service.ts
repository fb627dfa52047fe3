import { Injectable } from '@nestjs/common';
import { isJsonObject, resultOf, type Payload, type Reply } from '@toolway/protocol';
import { ViewsService } from '@toolway/view';
import { HubResources } from '../browse/hub-resources.ts';
import type { Context } from '../context.ts';
import { Dispatch } from '../dispatch.ts';
import { invalidParams } from '../errors.ts';
import { Holders } from '../holders.ts';
import { Router } from '../router.ts';
import type { Target } from '../target.ts';
import { MAX_URI_LENGTH } from './links.ts';

export function uriIn({ value: { uri } }: Pick<Payload, 'value'>): string {
  if (typeof uri === 'string' && uri.length <= MAX_URI_LENGTH) return uri;
  throw invalidParams(`"uri" must be text of at most ${MAX_URI_LENGTH} characters.`);
}

/** Reads resources, and completes the arguments of templates and prompts. */
@Injectable()
export class ResourcesService {
  constructor(
    private readonly views: ViewsService,
    private readonly router: Router,
    private readonly dispatch: Dispatch,
    private readonly holders: Holders,
    private readonly hubResources: HubResources,
  ) {}

  async read(context: Context, params: Payload): Promise<Reply> {
    const uri = uriIn(params);
    const isHubs = uri.startsWith('hub://') && this.views.of(context.endpoint, context.principal).mode === 'browse';
    if (isHubs) return this.hubResources.read(context, uri, params);
    const reply = await this.dispatch.call(context, { kind: 'resources', name: uri }, params);
    // Only after a failure, so that no read that the server here can answer waits for the database.
    if (reply.kind === 'error' && context.isMovable) await this.holders.checkLink(context, uri);
    return reply;
  }

  complete(context: Context, params: Payload): Promise<Reply> {
    const target = completed(params.value.ref);
    const view = this.views.of(context.endpoint, context.principal);
    const server = this.router.find(context, target, view)?.server;
    // The endpoint offers completions if any server may, and one that has none would answer with an error.
    if (server && !view.directServer && !view.offerOf(server)?.capabilities.completions) {
      return Promise.resolve(resultOf({ completion: { values: [] } }));
    }
    return this.dispatch.call(context, target, params);
  }
}

function completed(ref: unknown): Target {
  if (isJsonObject(ref) && ref.type === 'ref/resource') {
    return { kind: 'resources', name: uriIn({ value: ref }), isCompletion: true };
  }
  if (isJsonObject(ref) && ref.type === 'ref/prompt' && typeof ref.name === 'string') {
    return { kind: 'prompts', name: ref.name, isCompletion: true };
  }
  throw invalidParams('"ref" must name a prompt (type "ref/prompt") or a resource template (type "ref/resource").');
}
