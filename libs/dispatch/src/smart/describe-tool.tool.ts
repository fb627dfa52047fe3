import { Injectable } from '@nestjs/common';
import type { JsonObject, Payload, Reply } from '@toolway/protocol';
import type { Context } from '../context.ts';
import { Dispatch } from '../dispatch.ts';
import { textResult, type MetaTool } from './meta-tool.ts';
import { detailsOf } from './tool-summary.ts';
import { targetIn } from './tool-target.ts';

@Injectable()
export class DescribeToolTool implements MetaTool {
  readonly name = 'describe_tool';

  constructor(private readonly dispatch: Dispatch) {}

  describe(): JsonObject {
    return {
      description: "Get a tool's whole definition, with its input schema.",
      inputSchema: { type: 'object', properties: { toolName: { type: 'string' } }, required: ['toolName'] },
      annotations: { readOnlyHint: true },
    };
  }

  async run(context: Context, args: Payload): Promise<Reply> {
    const entry = await this.dispatch.resolve(context, targetIn(args));
    return textResult(`{"tool":${detailsOf(entry)},"metadata":{"message":"Run it with call_tool."}}`);
  }
}
