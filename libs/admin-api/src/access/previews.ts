import { Injectable } from '@nestjs/common';
import { invalid, validated, type Account } from '@toolway/access';
import { CatalogService, Verdicts } from '@toolway/catalog';
import type { JsonObject } from '@toolway/protocol';
import { groupEndpoint, WHOLE_HUB } from '@toolway/view';
import { z } from 'zod';
import type { Order } from '../editing/editor.ts';
import { Edits } from '../editing/edits.ts';
import { GroupEditor } from '../groups/group.editor.ts';
import { groupFormSchema, groupPutSchema } from '../groups/group.schema.ts';
import { KeyEditor } from '../keys/key.editor.ts';
import { keyFormSchema, keyPutSchema } from '../keys/key.schema.ts';
import { ServerEditor } from '../servers/server.editor.ts';
import { serverFormSchema, serverPutSchema } from '../servers/server.schema.ts';
import { TeamEditor } from '../teams/team.editor.ts';
import { teamFormSchema, teamPutSchema } from '../teams/team.schema.ts';
import { UserEditor } from '../users/user.editor.ts';
import { userFormSchema, userPutSchema } from '../users/user.schema.ts';
import type { Effect, PreviewRequest } from './access.schema.ts';
import { effectsOf } from './effects.ts';

const SCHEMAS = {
  group: { create: groupFormSchema, replace: groupPutSchema },
  key: { create: keyFormSchema, replace: keyPutSchema },
  team: { create: teamFormSchema, replace: teamPutSchema },
  user: { create: userFormSchema, replace: userPutSchema },
  server: { create: serverFormSchema, replace: serverPutSchema },
};

function orderOf({ kind, action, ref, body = {} }: PreviewRequest): Order {
  const form = (schema: z.ZodType<JsonObject>): JsonObject => validated(z.object({ body: schema }), { body }).body;
  if (action === 'create') return { verb: 'create', body: form(SCHEMAS[kind].create) };
  if (ref === undefined) throw invalid([{ field: 'ref', detail: `is required for ${action}` }]);
  if (action === 'delete') return { verb: 'delete', ref, force: true };
  return action === 'update' ? { verb: 'patch', ref, body } : { verb: 'put', ref, body: form(SCHEMAS[kind].replace) };
}

/** Dry runs. The change is made by the code that would make it, in a transaction that is then undone. */
@Injectable()
export class Previews {
  constructor(
    private readonly edits: Edits,
    private readonly catalog: CatalogService,
    private readonly group: GroupEditor,
    private readonly key: KeyEditor,
    private readonly team: TeamEditor,
    private readonly user: UserEditor,
    private readonly server: ServerEditor,
  ) {}

  async preview(account: Account, request: PreviewRequest): Promise<{ effects: Effect[] }> {
    const { kind } = request;
    const order = kind === 'user' ? await this.user.withHash(orderOf(request)) : orderOf(request);
    let changedId = '';
    const catalog = this.catalog.current;
    let { verdicts } = catalog;
    const sides = await this.edits.rehearse(account, async (edit) => {
      changedId = (await this[kind].carryOut(edit, order)).id;
      // What is cleared is known only of the servers that are held.
      if (kind === 'server') verdicts = await Verdicts.read(edit.change.manager);
    });
    const group = kind === 'group' ? (sides[1].groups.find(changedId) ?? sides[0].groups.find(changedId)) : undefined;
    const endpoints = group ? [WHOLE_HUB, groupEndpoint(group)] : [WHOLE_HUB];
    return {
      effects: await effectsOf(
        sides,
        [catalog, { ...catalog, verdicts }],
        endpoints,
        kind !== 'group' && kind !== 'server',
      ),
    };
  }
}
