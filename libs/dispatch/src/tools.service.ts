import { Injectable } from '@nestjs/common';
import { RpcCode, RpcError, toJsonText, type JsonText, type Payload, type Reply } from '@toolway/protocol';
import type { Mode } from '@toolway/settings';
import { ViewsService, type View } from '@toolway/view';
import { BrowseTools } from './browse/browse-tools.ts';
import type { Context } from './context.ts';
import { Dispatch } from './dispatch.ts';
import { invalidParams, UnknownNameError } from './errors.ts';
import { objectMember } from './meta/arguments.ts';
import { textResult, type Handover, type MetaTool } from './meta/meta-tool.ts';
import { unknownToolAdvice } from './meta/unknown-tool.ts';
import { codeOfError, outcomeOfError, outcomeOfReply, Recorder } from './recorder.ts';
import { SmartTools } from './smart/smart-tools.ts';

type AnswerListener = (metaTool: string, answer: Reply) => void;

/** The tools of an endpoint, by its mode: the servers' own, or the hub's that lead to them. */
@Injectable()
export class ToolsService {
  private readonly metaTools: Record<Mode, MetaTool[]>;

  constructor(
    private readonly views: ViewsService,
    private readonly dispatch: Dispatch,
    private readonly recorder: Recorder,
    smart: SmartTools,
    browse: BrowseTools,
  ) {
    this.metaTools = { all: [], smart: smart.tools, browse: browse.tools };
  }

  /** Those of the hub's own tools. */
  definitions(view: View): JsonText[] {
    return this.metaTools[view.mode].map((tool) => toJsonText({ name: tool.name, ...tool.describe(view) }));
  }

  /** `onAnswer` hears what a meta-tool answers by itself, with no call to a server. */
  call(context: Context, params: Payload, onAnswer?: AnswerListener): Promise<Reply> {
    const { name } = params.value;
    if (typeof name !== 'string') throw invalidParams('"name" must be the name of a tool.');
    const view = this.views.of(context.endpoint, context.principal);
    const metaTool = this.metaTools[view.mode].find((tool) => tool.name === name);
    if (metaTool) return this.run(metaTool, context, params, view, onAnswer);
    return this.dispatch.call(context, { kind: 'tools', name }, params);
  }

  /** A slip comes back as a result, which the model sees and can mend, where an error may stop at its client. */
  private async run(
    tool: MetaTool,
    context: Context,
    params: Payload,
    { mode }: View,
    onAnswer?: AnswerListener,
  ): Promise<Reply> {
    try {
      const answer = await this.recorded(tool, context, params);
      if (typeof answer === 'function') return await answer();
      onAnswer?.(tool.name, answer);
      return answer;
    } catch (error) {
      const isSlip = error instanceof RpcError && error.code === RpcCode.InvalidParams;
      // A refused `requestState` is the client's affair, and no model's.
      if (!isSlip || params.value.requestState != null) throw error;
      const isUnknown = error instanceof UnknownNameError && error.candidates.length === 0;
      const view = this.views.of(context.endpoint, context.principal);
      const advice = isUnknown ? unknownToolAdvice(error, view, this.metaTools[mode]) : error.message;
      return textResult(`Error: ${advice}`, true);
    }
  }

  private async recorded(tool: MetaTool, context: Context, params: Payload): Promise<Reply | Handover> {
    const began = performance.now();
    const what = { kind: 'tool', name: tool.name, server: undefined, instanceId: undefined } as const;
    try {
      const args = objectMember(params, 'arguments', this.views.snapshot.settings['limits.jsonDepth']);
      const answer = await tool.run(context, args, params);
      if (typeof answer !== 'function') this.recorder.record(context, what, began, outcomeOfReply(answer));
      return answer;
    } catch (error) {
      this.recorder.record(context, { ...what, errorCode: codeOfError(error) }, began, outcomeOfError(error));
      throw error;
    }
  }
}
