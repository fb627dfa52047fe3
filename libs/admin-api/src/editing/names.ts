import { HubError, invalid } from '@toolway/access';

const MAX_QUOTED_LENGTH = 200;
const MAX_NAMED_IDS = 10;

export const quoted = (text: string): string => JSON.stringify(text.slice(0, MAX_QUOTED_LENGTH));

/** Items of one kind, by id and by name. An id wins over a name. */
export class Names<Item extends { id: string }> {
  private readonly byId: ReadonlyMap<string, Item>;
  private readonly byName = new Map<string, Item[]>();

  constructor(
    readonly noun: string,
    readonly all: readonly Item[],
    readonly nameOf: (item: Item) => string,
    /** Says which of several items a name that they share stands for. */
    private readonly isFirst: (item: Item) => boolean = () => false,
    /** Tells apart the items that share a name. */
    private readonly ownerOf: (item: Item) => string | undefined = () => undefined,
  ) {
    this.byId = new Map(all.map((item) => [item.id, item]));
    for (const item of all) {
      const namesakes = this.byName.get(nameOf(item));
      if (namesakes) namesakes.push(item);
      else this.byName.set(nameOf(item), [item]);
    }
  }

  named(name: string): readonly Item[] {
    return this.byName.get(name) ?? [];
  }

  find(ref: string): Item | undefined {
    const item = this.byId.get(ref);
    const namesakes = this.named(ref);
    if (item || namesakes.length < 2) return item ?? namesakes[0];
    const [first, second] = namesakes.filter(this.isFirst);
    if (first && !second) return first;
    const ids = namesakes.slice(0, MAX_NAMED_IDS).map((one) => {
      const owner = this.ownerOf(one);
      return owner === undefined ? one.id : `${one.id} (of ${quoted(owner)})`;
    });
    throw new HubError(
      'ambiguous_name',
      `Several ${this.noun}s are called ${quoted(ref)}. Use an id: ${ids.join(', ')}.`,
    );
  }

  /** For a reference in a path. */
  get(ref: string): Item {
    const item = this.find(ref);
    if (item) return item;
    throw this.absence(ref);
  }

  absence(ref: string): HubError {
    return new HubError('not_found', `There is no ${this.noun} ${quoted(ref)}.`);
  }

  /** For a reference in a field. */
  idOf(ref: string, field: string): string {
    const item = this.find(ref);
    if (item) return item.id;
    throw invalid([{ field, detail: `there is no ${this.noun} ${quoted(ref)}` }]);
  }

  idsOf(refs: readonly string[], field: string): string[] {
    return [...new Set(refs.map((ref, at) => this.idOf(ref, `${field}.${at}`)))];
  }

  /** Of those that still exist. */
  namesOf(ids: readonly string[]): string[] {
    return ids.flatMap((id) => this.byId.get(id) ?? []).map(this.nameOf);
  }

  where(isKept: (item: Item) => boolean): Names<Item> {
    return new Names(this.noun, this.all.filter(isKept), this.nameOf, this.isFirst, this.ownerOf);
  }

  preferring(isFirst: (item: Item) => boolean): Names<Item> {
    return new Names(this.noun, this.all, this.nameOf, isFirst, this.ownerOf);
  }
}
