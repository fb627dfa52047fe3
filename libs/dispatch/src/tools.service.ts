import { Injectable } from '@nestjs/common';
import { RpcCode, RpcError, toJsonText, type JsonText, type Payload, type Reply } from '@toolway/protocol';
import type { Mode } from '@toolway/settings';
import { ViewsService, type View } from '@toolway/view';
import { BrowseTools } from './browse/browse-tools.ts';
import type { Context } from './context.ts';
import { Dispatch } from './dispatch.ts';
import { invalidParams, UnknownNameError } from './errors.ts';
import { objectMember } from './meta/arguments.ts';
import { textResult, type MetaTool } from './meta/meta-tool.ts';
import { nearNamesHint } from './meta/near-names.ts';
import { SmartTools } from './smart/smart-tools.ts';

/** The tools of an endpoint, by its mode: the servers' own, or the hub's that lead to them. */
@Injectable()
export class ToolsService {
  private readonly metaTools: Record<Mode, MetaTool[]>;

  constructor(
    private readonly views: ViewsService,
    private readonly dispatch: Dispatch,
    smart: SmartTools,
    browse: BrowseTools,
  ) {
    this.metaTools = { all: [], smart: smart.tools, browse: browse.tools };
  }

  /** Those of the hub's own tools. */
  definitions(view: View): JsonText[] {
    return this.metaTools[view.mode].map((tool) => toJsonText({ name: tool.name, ...tool.describe(view) }));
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
      const isSlip = error instanceof RpcError && error.code === RpcCode.InvalidParams;
      // A refused `requestState` is the client's affair, and no model's.
      if (!isSlip || params.value.requestState != null) throw error;
      const isUnknown = error instanceof UnknownNameError && error.candidates.length === 0;
      const hint = isUnknown
        ? nearNamesHint(this.views.of(context.endpoint, context.principal), error.target.name)
        : '';
      return textResult(`Error: ${error.message}${hint}`, true);
    }
  }
}
