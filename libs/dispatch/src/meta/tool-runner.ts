import { Injectable } from '@nestjs/common';
import { withMembers, type Payload, type Reply } from '@toolway/protocol';
import { Entry, ViewsService } from '@toolway/view';
import { z } from 'zod';
import type { Context } from '../context.ts';
import { Dispatch } from '../dispatch.ts';
import { invalidParams } from '../errors.ts';
import { Router } from '../router.ts';
import type { Target } from '../target.ts';
import { objectMember, readArguments } from './arguments.ts';
import { hasFailed, withSchemaIfWrong } from './wrong-arguments.ts';

const optionsSchema = z.object({ tags: z.record(z.string(), z.coerce.string(), 'must be an object').nullish() });

/** What `call_tool` does, in either mode. */
@Injectable()
export class ToolRunner {
  constructor(
    private readonly views: ViewsService,
    private readonly router: Router,
    private readonly dispatch: Dispatch,
  ) {}

  async run(context: Context, target: Target, args: Payload, params: Payload): Promise<Reply> {
    const maxDepth = this.views.snapshot.settings['limits.jsonDepth'];
    const read = (key: string): Payload => objectMember(args, key, maxDepth);
    const given = read('arguments');
    const inner = Object.keys(given.value).length > 0 ? given : read('toolArgs');
    if (args.value.requestOptions != null) await this.checkTags(context, target, read('requestOptions'));

    const reply = await this.dispatch.call(context, target, {
      value: { ...params.value, arguments: inner.value },
      text: withMembers(params.text, { arguments: inner.text }),
    });
    if (!hasFailed(reply)) return reply;
    const entry = this.views.of(context.endpoint, context.principal).resolve('tools', target.name, target.serverName);
    return entry instanceof Entry ? withSchemaIfWrong(reply, entry, inner.value) : reply;
  }

  /** A call that asks for `env: prod` must never run anywhere else. */
  private async checkTags(context: Context, target: Target, options: Payload): Promise<void> {
    const tags = Object.entries(readArguments(optionsSchema, options).tags ?? {});
    if (tags.length === 0) return;
    const { server } = await this.router.tool(context, target);
    if (tags.every(([name, value]) => server.tags[name] === value)) return;
    throw invalidParams(`No instance of "${server.name}" has those tags. It has: ${JSON.stringify(server.tags)}.`);
  }
}
