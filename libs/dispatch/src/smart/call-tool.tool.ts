import { Injectable } from '@nestjs/common';
import { withMembers, type JsonObject, type Payload, type Reply } from '@toolway/protocol';
import { SettingsService } from '@toolway/settings';
import type { Context } from '../context.ts';
import { Dispatch } from '../dispatch.ts';
import { objectMember } from './arguments.ts';
import type { MetaTool } from './meta-tool.ts';
import { targetIn } from './tool-target.ts';

@Injectable()
export class CallToolTool implements MetaTool {
  readonly name = 'call_tool';

  constructor(
    private readonly dispatch: Dispatch,
    private readonly settings: SettingsService,
  ) {}

  describe(): JsonObject {
    return {
      description: 'Run a tool that search_tools found.',
      inputSchema: {
        type: 'object',
        properties: {
          toolName: { type: 'string', description: 'The "name" from the search.' },
          arguments: { type: 'object', description: "As the tool's inputSchema says.", additionalProperties: true },
        },
        required: ['toolName'],
      },
    };
  }

  run(context: Context, args: Payload, params: Payload): Promise<Reply> {
    const target = targetIn(args);
    const read = (key: string): Payload => objectMember(args, key, this.settings.current['limits.jsonDepth']);
    const given = read('arguments');
    const inner = Object.keys(given.value).length > 0 ? given : read('toolArgs');
    return this.dispatch.call(context, target, {
      value: { ...params.value, arguments: inner.value },
      text: withMembers(params.text, { arguments: inner.text }),
    });
  }
}
