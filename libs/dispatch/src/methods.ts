import { Injectable } from '@nestjs/common';
import type { Kind } from '@toolway/catalog';
import { Logger } from '@toolway/environment';
import {
  errorOf,
  resultOf,
  RpcCode,
  RpcError,
  toolResultFor,
  type Payload,
  type Reply,
  type Request,
} from '@toolway/protocol';
import { ViewsService } from '@toolway/view';
import { Arrivals } from './arrivals.ts';
import type { Context } from './context.ts';
import { clipped, invalidParams } from './errors.ts';
import { introductionOf } from './introduction.ts';
import { ListsService } from './lists.service.ts';
import { ToolsService } from './tools.service.ts';

export type Answer = Pick<Reply, 'kind' | 'text'>;

/** The hub as an MCP server: the answer to each request, whatever transport brought it. */
@Injectable()
export class Methods {
  constructor(
    private readonly views: ViewsService,
    private readonly arrivals: Arrivals,
    private readonly lists: ListsService,
    private readonly tools: ToolsService,
    private readonly logger: Logger,
  ) {}

  /** Never rejects. */
  async answer(context: Context, { method, params }: Request): Promise<Answer> {
    try {
      switch (method) {
        case 'tools/call':
          return toolResultFor(context.revision, await this.tools.call(context, params));
        case 'tools/list':
          return await this.list(context, 'tools', params);
        case 'initialize':
          return await this.initialize(context);
        case 'ping':
          return resultOf({});
        default:
          throw new RpcError(RpcCode.MethodNotFound, `Method not found: ${clipped(method)}`);
      }
    } catch (error) {
      if (error instanceof RpcError) return errorOf(error);
      this.logger.error({ err: error, method }, 'A request failed');
      return errorOf(new RpcError(RpcCode.InternalError, 'The hub failed on this request. Its log has the cause.'));
    }
  }

  private async initialize(context: Context): Promise<Reply> {
    let view = this.views.of(context.endpoint, context.principal);
    if (view.directServer) view = await this.arrivals.settledView(context, 'tools');
    return resultOf({ protocolVersion: context.revision, ...introductionOf(view) });
  }

  private async list(context: Context, kind: Kind, { value }: Payload): Promise<Answer> {
    if (value.cursor) throw invalidParams('The cursor is not valid: this list comes in one page.');
    const view = await this.arrivals.settledView(context, kind);
    return { kind: 'result', text: `{"${kind}":${this.lists.text(view, kind)}}` };
  }
}
