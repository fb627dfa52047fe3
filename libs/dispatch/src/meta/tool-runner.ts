import { Injectable } from '@nestjs/common';
import { withMembers, type Payload, type Reply } from '@toolway/protocol';
import { Entry, ViewsService } from '@toolway/view';
import { z } from 'zod';
import type { Context } from '../context.ts';
import { Dispatch } from '../dispatch.ts';
import type { Target } from '../target.ts';
import { objectMember, readArguments } from './arguments.ts';
import { hasFailed, withSchemaIfWrong } from './wrong-arguments.ts';

const optionsSchema = z.object({ tags: z.record(z.string(), z.coerce.string(), 'must be an object').nullish() });

/** What `call_tool` does, in either mode. */
@Injectable()
export class ToolRunner {
  constructor(
    private readonly views: ViewsService,
    private readonly dispatch: Dispatch,
  ) {}

  async run(context: Context, target: Target, args: Payload, params: Payload): Promise<Reply> {
    const maxDepth = this.views.snapshot.settings['limits.jsonDepth'];
    const read = (key: string): Payload => objectMember(args, key, maxDepth);
    const given = read('arguments');
    const inner = Object.keys(given.value).length > 0 ? given : read('toolArgs');
    const tags = args.value.requestOptions == null ? null : readArguments(optionsSchema, read('requestOptions')).tags;

    const reply = await this.dispatch.call(context, tags ? { ...target, tags } : target, {
      value: { ...params.value, arguments: inner.value },
      text: withMembers(params.text, { arguments: inner.text }),
    });
    if (!hasFailed(reply)) return reply;
    const entry = this.views.of(context.endpoint, context.principal).resolve('tools', target.name, target.serverName);
    return entry instanceof Entry ? withSchemaIfWrong(reply, entry, inner.value) : reply;
  }
}
