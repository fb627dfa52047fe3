import { Injectable } from '@nestjs/common';
import { ALL_KINDS, KINDS, type Kind } from '@toolway/catalog';
import { Logger } from '@toolway/environment';
import {
  contentFor,
  errorOf,
  isModern,
  MODERN_REVISION,
  resultOf,
  RpcCode,
  RpcError,
  type Payload,
  type Reply,
  type Request,
} from '@toolway/protocol';
import { idsOf } from '@toolway/tracing';
import { ViewsService } from '@toolway/view';
import { Arrivals } from './arrivals.ts';
import { Parking } from './bridge/parking.ts';
import type { Context } from './context.ts';
import { Dispatch } from './dispatch.ts';
import { clipped, invalidParams } from './errors.ts';
import { HeldElsewhere } from './holders.ts';
import { capabilitiesOf, instructionsOf, serverInfoOf, withoutNews } from './introduction.ts';
import { ListsService } from './lists.service.ts';
import { modernResult } from './modern-result.ts';
import { ResourcesService } from './resources/resources.service.ts';
import { Savings } from './tokens/savings.ts';
import { ToolsService } from './tools.service.ts';

const LISTS = new Map<string, Kind>(ALL_KINDS.map((kind) => [KINDS[kind].method, kind]));

/** Answers a request in place of `Methods`, which still turns what it throws into an error reply. */
export type Handler = (context: Context, request: Request) => Reply | Promise<Reply>;

/** The hub as an MCP server: the answer to each request, whatever transport brought it. */
@Injectable()
export class Methods {
  constructor(
    private readonly views: ViewsService,
    private readonly arrivals: Arrivals,
    private readonly lists: ListsService,
    private readonly tools: ToolsService,
    private readonly resources: ResourcesService,
    private readonly dispatch: Dispatch,
    private readonly parking: Parking,
    private readonly savings: Savings,
    private readonly logger: Logger,
  ) {}

  /** Never rejects. */
  async answer(context: Context, request: Request, handler?: Handler): Promise<Reply | HeldElsewhere> {
    const { revision, endpoint, principal } = context;
    try {
      const reply = await (handler ? handler(context, request) : this.run(context, request));
      if (reply.kind === 'error') return readable(reply);
      if (!isModern(revision)) return contentFor(revision, reply);
      return modernResult(context, this.views.of(endpoint, principal), request.method, reply);
    } catch (error) {
      if (error instanceof RpcError) return errorOf(error);
      if (error instanceof HeldElsewhere) return error;
      this.logger.error({ ...idsOf(context), err: error, method: clipped(request.method) }, 'A request failed');
      return errorOf(new RpcError(RpcCode.InternalError, 'The hub failed on this request. Its log has the cause.'));
    }
  }

  /** Ends the calls that have outlived their requests, since they wait for a retry that can no longer come. */
  abandonCallsOf(isRevoked: (principalId: string) => boolean): void {
    this.parking.abandonCallsOf(isRevoked);
  }

  private run(context: Context, { method, params }: Request): Reply | Promise<Reply> {
    if (method === 'tools/call') return this.tools.call(context, params, this.savings.countAnswer);
    if (method === 'prompts/get') return this.prompt(context, params);
    if (method === 'resources/read') return this.resources.read(context, params);
    if (method === 'completion/complete') return this.resources.complete(context, params);
    if (method === (isModern(context.revision) ? 'server/discover' : 'initialize')) return this.introduce(context);
    if (method === 'ping' && !isModern(context.revision)) return resultOf({});
    const kind = LISTS.get(method);
    if (kind) return this.list(context, kind, params);
    throw new RpcError(RpcCode.MethodNotFound, `Method not found: ${clipped(method)}`);
  }

  private async introduce(context: Context): Promise<Reply> {
    const { revision, endpoint, principal } = context;
    let view = this.views.of(endpoint, principal);
    if (view.directServer) view = await this.arrivals.settledView(context, 'tools');
    const canBeTold = isModern(revision) || context.session !== undefined;
    const shared = {
      capabilities: canBeTold ? capabilitiesOf(view) : withoutNews(capabilitiesOf(view)),
      instructions: instructionsOf(view),
    };
    return resultOf(
      isModern(revision)
        ? { supportedVersions: [MODERN_REVISION], ...shared }
        : { protocolVersion: revision, serverInfo: serverInfoOf(view), ...shared },
    );
  }

  private async list(context: Context, kind: Kind, { value }: Payload): Promise<Reply> {
    if (value.cursor) throw invalidParams('The cursor is not valid: this list comes in one page.');
    const view = await this.arrivals.settledView(context, kind);
    if (kind === 'tools') this.savings.countList(view);
    return this.lists.result(context, view, kind);
  }

  private prompt(context: Context, params: Payload): Promise<Reply> {
    const { name } = params.value;
    if (typeof name !== 'string') throw invalidParams('"name" must be the name of a prompt.');
    return this.dispatch.call(context, { kind: 'prompts', name }, params);
  }
}

/** The SDKs drop an error of another shape, and their caller would wait for its own timeout. */
function readable(error: Reply): Reply {
  if (Number.isInteger(error.value.code) && typeof error.value.message === 'string') return error;
  return errorOf(
    new RpcError(RpcCode.InternalError, `The server's error is not valid JSON-RPC: ${clipped(error.text)}`),
  );
}
