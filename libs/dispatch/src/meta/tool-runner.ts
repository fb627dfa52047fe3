import { Injectable } from '@nestjs/common';
import { withMembers, type Payload, type Reply } from '@toolway/protocol';
import { Entry, ViewsService } from '@toolway/view';
import { z } from 'zod';
import type { Context } from '../context.ts';
import { Dispatch } from '../dispatch.ts';
import { Router } from '../router.ts';
import type { Target } from '../target.ts';
import { objectMember, readArguments } from './arguments.ts';
import type { Handover } from './meta-tool.ts';
import { checkSpelling, checkStrays, straysIn } from './misplaced-arguments.ts';
import { hasFailed, withSchemaIfWrong } from './wrong-arguments.ts';

/** The schema of `requestOptions`, as a model is shown it. */
export const REQUEST_OPTIONS = {
  type: 'object',
  properties: { tags: { type: 'object', additionalProperties: { type: 'string' } } },
};

const optionsSchema = z.object({ tags: z.record(z.string(), z.coerce.string(), 'must be an object').nullish() });

/** What `call_tool` does, in either mode. */
@Injectable()
export class ToolRunner {
  constructor(
    private readonly views: ViewsService,
    private readonly router: Router,
    private readonly dispatch: Dispatch,
  ) {}

  async prepare(context: Context, target: Target, args: Payload, params: Payload): Promise<Handover> {
    const { mode, snapshot } = this.views.of(context.endpoint, context.principal);
    const read = (key: string): Payload => objectMember(args, key, snapshot.settings['limits.jsonDepth']);
    const given = read('arguments');
    const [home, inner] = Object.keys(given.value).length > 0 ? ['arguments', given] : ['toolArgs', read('toolArgs')];
    const tags = args.value.requestOptions == null ? null : readArguments(optionsSchema, read('requestOptions')).tags;

    const strays = straysIn(args.value, home);
    if (strays.length > 0) {
      const entry = await this.router.tool(context, target);
      checkStrays(strays, entry, inner.value, mode === 'browse' ? 'toolArgs' : 'arguments');
    }
    const known = this.entryOf(context, target);
    if (known) checkSpelling(known, inner.value);
    return () => this.call(context, tags ? { ...target, tags } : target, inner, params);
  }

  private async call(context: Context, target: Target, args: Payload, params: Payload): Promise<Reply> {
    const reply = await this.dispatch.call(context, target, {
      value: { ...params.value, arguments: args.value },
      text: withMembers(params.text, { arguments: args.text }),
    });
    const entry = hasFailed(reply) && this.entryOf(context, target);
    return entry ? withSchemaIfWrong(reply, entry, args.value) : reply;
  }

  private entryOf({ endpoint, principal }: Context, { name, serverName }: Target): Entry | undefined {
    const found = this.views.of(endpoint, principal).resolve('tools', name, serverName);
    return found instanceof Entry ? found : undefined;
  }
}
