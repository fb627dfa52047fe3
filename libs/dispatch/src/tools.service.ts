import { Injectable } from '@nestjs/common';
import { RpcCode, RpcError, toJsonText, type JsonText, type Payload, type Reply } from '@toolway/protocol';
import type { Mode } from '@toolway/settings';
import { ViewsService, type View } from '@toolway/view';
import type { Context } from './context.ts';
import { Dispatch } from './dispatch.ts';
import { invalidParams } from './errors.ts';
import { objectMember } from './smart/arguments.ts';
import { CallToolTool } from './smart/call-tool.tool.ts';
import { DescribeToolTool } from './smart/describe-tool.tool.ts';
import { textResult, type MetaTool } from './smart/meta-tool.ts';
import { SearchToolsTool } from './smart/search-tools.tool.ts';

/** The tools of an endpoint, by its mode: the servers' own, or the hub's that lead to them. */
@Injectable()
export class ToolsService {
  private readonly metaTools: Record<Mode, MetaTool[]>;

  constructor(
    private readonly views: ViewsService,
    private readonly dispatch: Dispatch,
    search: SearchToolsTool,
    describe: DescribeToolTool,
    call: CallToolTool,
  ) {
    this.metaTools = { all: [], smart: [search, describe, call] };
  }

  list(view: View): JsonText[] {
    if (view.mode === 'all') return view.list('tools').map(({ text }) => text);
    return this.metaTools[view.mode].flatMap((tool) => {
      const definition = tool.describe(view);
      return definition ? toJsonText({ name: tool.name, ...definition }) : [];
    });
  }

  call(context: Context, params: Payload): Promise<Reply> {
    const { name } = params.value;
    if (typeof name !== 'string') throw invalidParams('"name" must be the name of a tool.');
    const view = this.views.of(context.endpoint, context.principal);
    const metaTool = this.metaTools[view.mode].find((tool) => tool.name === name);
    if (metaTool) return this.run(metaTool, context, params, view);
    return this.dispatch.call(context, { kind: 'tools', name }, params);
  }

  /** A slip comes back as a result, which the model sees and can mend, where an error may stop at its client. */
  private async run(tool: MetaTool, context: Context, params: Payload, { snapshot }: View): Promise<Reply> {
    try {
      return await tool.run(context, objectMember(params, 'arguments', snapshot.settings['limits.jsonDepth']), params);
    } catch (error) {
      if (!(error instanceof RpcError) || error.code !== RpcCode.InvalidParams) throw error;
      return textResult(`Error: ${error.message}`, true);
    }
  }
}
