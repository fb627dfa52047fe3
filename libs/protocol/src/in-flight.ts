/**
 * Holds what comes and goes with each call, by a serial number and oldest first.
 *
 * A long-lived Map or Set is costly for that. V8 often replaces its table, and each former table keeps its entries and
 * points to the next. Once one of them is in the old generation, every later entry survives until a full collection,
 * with all that it refers to. Here the tables hold only cells, which are emptied.
 */
export class InFlight<T extends object> {
  private readonly cells = new Map<number, { item: T | undefined }>();
  private serial = 0;

  get size(): number {
    return this.cells.size;
  }

  /** The number that the latest item was given. They begin at 1. */
  get lastId(): number {
    return this.serial;
  }

  add(item: T): number {
    this.cells.set(++this.serial, { item });
    return this.serial;
  }

  get(id: number): T | undefined {
    return this.cells.get(id)?.item;
  }

  /** Removes an item, and gives it if it was there. */
  take(id: number): T | undefined {
    const cell = this.cells.get(id);
    if (!cell) return undefined;
    const { item } = cell;
    cell.item = undefined;
    this.cells.delete(id);
    return item;
  }

  /** Items may be added and taken meanwhile. */
  *[Symbol.iterator](): Generator<T> {
    for (const { item } of this.cells.values()) if (item) yield item;
  }
}
