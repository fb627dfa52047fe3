import { randomUUID } from 'node:crypto';
import { HubError, invalid, type Account } from '@toolway/access';
import type { JsonObject } from '@toolway/protocol';
import { applyPatch, checkConditions, type Preconditions } from '@toolway/rest';
import { z } from 'zod';
import type { Configuration } from './configuration.ts';
import type { Edit, Edits } from './edits.ts';
import { quoted, type Names } from './names.ts';

/** What can be asked of an item of any kind. `body` has passed the schema of its route. */
export type Order = Preconditions &
  (
    | { readonly verb: 'create'; readonly body: JsonObject }
    | { readonly verb: 'put' | 'patch'; readonly ref: string; readonly body: JsonObject }
    | { readonly verb: 'delete'; readonly ref: string; readonly force?: boolean | undefined }
  );

export interface Saved {
  readonly id: string;
  readonly isNew: boolean;
  /** A secret that was made, to be shown this once. */
  readonly token?: string | undefined;
}

/** Creates, replaces, patches and deletes the items of one kind, all by the same rules. */
export abstract class Editor<Item extends { id: string }, Form extends JsonObject> {
  protected readonly nameField: string = 'name';

  constructor(
    protected readonly edits: Edits,
    private readonly formSchema: z.ZodType<Form>,
  ) {}

  apply(account: Account, order: Order): Promise<Saved> {
    return this.edits.write(account, (edit) => this.carryOut(edit, order));
  }

  async carryOut(edit: Edit, order: Order): Promise<Saved> {
    const items = this.editableIn(edit.stored, edit.account);
    if (order.verb === 'create') return this.store(edit, order.body as Form, undefined);

    const { verb, ref } = order;
    const before = order.verb === 'put' ? this.replacedBy(edit, ref, order.body) : items.get(ref);
    checkConditions(order, before && this.edits.etagOf(before), `The ${items.noun} ${quoted(ref)}`);
    if (order.verb === 'delete') {
      const item = items.get(ref);
      await this.remove(edit, item, order.force ?? false);
      return { id: item.id, isNew: false };
    }
    if (before && verb === 'patch') {
      return this.store(edit, applyPatch(this.formSchema, this.formOf(before, edit.stored), order.body), before);
    }
    if (!before && z.uuid().safeParse(ref).success) throw items.absence(ref);
    const name = order.body[this.nameField] ?? (before ? items.nameOf(before) : ref);
    if (!before && name !== ref) {
      throw invalid([{ field: this.nameField, detail: `differs from the address, where there is no ${items.noun}` }]);
    }
    return this.store(edit, { ...order.body, [this.nameField]: name } as Form, before);
  }

  /** Those that this account may change. */
  protected abstract editableIn(configuration: Configuration, account: Account): Names<Item>;

  /** The item that a PUT replaces, if any. */
  // eslint-disable-next-line @typescript-eslint/no-unused-vars -- for the kinds that override it
  protected replacedBy({ stored, account }: Edit, ref: string, _body: JsonObject): Item | undefined {
    return this.editableIn(stored, account).find(ref);
  }

  /** As an admin reads it. */
  protected abstract formOf(item: Item, configuration: Configuration): Form;

  /** Resolves with the secret that it has made, if any. */
  protected abstract save(edit: Edit, id: string, form: Form, before: Item | undefined): Promise<string | undefined>;

  protected abstract remove(edit: Edit, item: Item, force: boolean): Promise<void>;

  /** What every item is shown with. */
  protected stampOf(item: Item): { id: string; etag: string } {
    return { id: item.id, etag: this.edits.etagOf(item) };
  }

  private async store(edit: Edit, form: Form, before: Item | undefined): Promise<Saved> {
    const id = before?.id ?? randomUUID();
    return { id, isNew: !before, token: await this.save(edit, id, form, before) };
  }
}

const MAX_OWN = 100;

/** Every write reads the whole configuration, so only an admin may let it grow without bound. */
export function checkRoom({ noun, all }: Pick<Names<{ id: string }>, 'noun' | 'all'>): void {
  if (all.length >= MAX_OWN) throw new HubError('forbidden', `You have ${MAX_OWN} ${noun}s already. Delete one first.`);
}

export const taken = (noun: string, name: string): HubError =>
  new HubError('already_exists', `There is a ${noun} called ${quoted(name)} already.`);
