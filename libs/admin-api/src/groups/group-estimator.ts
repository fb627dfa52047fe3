import { Injectable } from '@nestjs/common';
import { validated } from '@toolway/access';
import { ListSizes, type ListSize } from '@toolway/dispatch';
import { groupSchema } from '@toolway/groups';
import { groupEndpoint, view, ViewsService, withOnlyGroup } from '@toolway/view';
import { OBSERVER } from '../catalog/viewer.ts';
import { Edits } from '../editing/edits.ts';
import { membersOf } from './group.editor.ts';
import type { GroupDraft } from './group.schema.ts';

const draftSchema = groupSchema.pick({ description: true, mode: true, members: true, rules: true });
/** No stored group can have a name that starts with `$`. */
const DRAFT = { id: '$draft', name: '$draft' };

/** What a group would cost a client, before it is saved. */
@Injectable()
export class GroupEstimator {
  constructor(
    private readonly edits: Edits,
    private readonly views: ViewsService,
    private readonly sizes: ListSizes,
  ) {}

  estimate(draft: GroupDraft): ListSize {
    const group = { ...DRAFT, ...validated(draftSchema, { ...draft, members: membersOf(draft, this.edits.current) }) };
    const endpoint = { ...groupEndpoint(group), mode: group.mode };
    return this.sizes.of(view(withOnlyGroup(this.views.snapshot, group), endpoint, OBSERVER));
  }
}
