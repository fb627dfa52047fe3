import { wordIssue } from '@toolway/access';
import type { z } from 'zod';
import { Fault, type Place } from './findings.ts';

/** A number keeps its spelling, since `1.10` and a 19-digit id in `env` must reach the server as written. */
interface Numeral {
  spelling: string;
}

export type Content = Map<string, Item> | Item[] | Numeral | string | boolean | null;

/**
 * A value in a file, with its place. A missing value, `null` and `""` all read as nothing; a value of the wrong type
 * throws a `Fault`. It remembers whether it was asked for, so that keys which no reader knows can be reported.
 */
export class Item implements Place {
  private asked = false;
  private remarked: string | undefined;

  constructor(
    readonly content: Content,
    readonly line: number,
    readonly column: number,
    readonly parent?: Item,
    readonly key: string | number = '',
  ) {}

  /** Such as `users[2].email`. */
  get path(): string {
    const above = this.parent?.path ?? '';
    if (typeof this.key === 'number') return `${above}[${this.key}]`;
    const key = /^[^\s\p{C}]{1,60}$/u.test(this.key) ? this.key : JSON.stringify(this.key.slice(0, 60));
    return this.parent ? `${above}${above && '.'}${key}` : '';
  }

  get isUnset(): boolean {
    return this.content === null || this.content === '';
  }

  get isMap(): boolean {
    return this.content instanceof Map;
  }

  get isList(): boolean {
    return Array.isArray(this.content);
  }

  /** As plain data. */
  get value(): unknown {
    const { content } = this;
    if (content instanceof Map) return Object.fromEntries([...content].map(([key, item]) => [key, item.value]));
    if (Array.isArray(content)) return content.map((item) => item.value);
    return content !== null && typeof content === 'object' ? Number(content.spelling) : content;
  }

  fault(message: string): Fault {
    return new Fault(this, `${this.path || 'this'} ${message}`);
  }

  /** Deals with it by telling the user something, in words that follow its path. One that holds nothing needs none. */
  remark(text: string): void {
    this.dismiss().remarked = this.isBlank() ? undefined : text;
  }

  /** The same object, for a reader that would take these keys amiss. */
  without(keys: readonly string[]): Item {
    const rest = [...this.fields()].filter(([key]) => !keys.includes(key));
    return new Item(new Map(rest), this.line, this.column, this.parent, this.key);
  }

  /** Looks without asking, and never throws. */
  peek(key: string): Item | undefined {
    return this.content instanceof Map ? this.content.get(key) : undefined;
  }

  /** The first of these spellings that is set. */
  get(key: string, ...spellings: string[]): Item {
    const fields = this.fields();
    const found = [key, ...spellings].map((one) => fields.get(one)).find((item) => item && !item.isUnset);
    return found?.ask() ?? new Item(null, this.line, this.column, this, key);
  }

  /** The fields of an object, none of them asked for yet. */
  fields(): ReadonlyMap<string, Item> {
    if (this.content instanceof Map) return this.content;
    if (this.isBlank()) return new Map();
    throw this.fault('must be an object, in { }');
  }

  list(): Item[] {
    if (Array.isArray(this.content)) return this.content.map((item) => item.ask());
    if (this.isBlank()) return [];
    throw this.fault('must be a list, in [ ]');
  }

  ask(): this {
    this.asked = true;
    return this;
  }

  /** Counts all that it holds as dealt with, and as needing no remark. */
  dismiss(): this {
    this.remarked = undefined;
    for (const item of this.children()) item.dismiss();
    return this.ask();
  }

  /** Text, or a number or boolean as it is spelled. */
  text(): string | undefined {
    const { content } = this;
    if (content === null || content === '') return undefined;
    if (content instanceof Map || Array.isArray(content)) throw this.fault('must be text');
    return typeof content === 'object' ? content.spelling : String(content);
  }

  requiredText(): string {
    const text = this.text();
    if (text === undefined) throw this.fault('is missing');
    return text;
  }

  /** A list of texts, in which an empty one counts. */
  texts(): string[] | undefined {
    if (this.isUnset) return undefined;
    return this.list().map((item) => (item.content === '' ? '' : item.requiredText()));
  }

  /** An object of texts, in which an empty one counts and `null` does not. */
  textsByName(): Record<string, string> {
    const fields = [...this.fields()].filter(([, item]) => item.content !== null);
    return Object.fromEntries(fields.map(([name, item]) => [name, item.ask().text() ?? '']));
  }

  boolean(): boolean | undefined {
    if (typeof this.content === 'boolean') return this.content;
    if (this.isUnset) return undefined;
    throw this.fault('must be true or false, with no quotes');
  }

  /** The value as the schema gives it, or nothing when it is unset. */
  parse<Output>(schema: z.ZodType<Output>): Output | undefined {
    if (this.isUnset) return undefined;
    const output = this.ask().check(schema, this.value);
    // A field that the schema dropped stays unasked.
    for (const item of this.children()) if (Object.hasOwn(Object(output) as object, item.key)) item.dismiss();
    return output;
  }

  /** Validates what was read from this item, and puts a fault at the deepest field that the file has for it. */
  check<Output>(schema: z.ZodType<Output>, value: unknown): Output {
    const parsed = schema.safeParse(value, { error: wordIssue });
    if (parsed.success) return parsed.data;
    const [first] = parsed.error.issues;
    const item = (first?.path ?? []).reduce<Item>((above, key) => above.child(key) ?? above, this);
    const { message = '' } = (first?.code === 'invalid_key' ? first.issues[0] : first) ?? {};
    // What stands where a name should may be a whole header, secret and all.
    if (first?.code === 'invalid_key') throw new Fault(item, `a key of ${item.parent?.path ?? ''} ${message}`);
    throw item.fault(/^[a-z]/.test(message) ? message : `is not valid: ${message.replace(/^[^:]*: /, '')}`);
  }

  /** The outermost values that hold something and that nobody asked for. */
  *unasked(): Generator<Item> {
    for (const item of this.children()) {
      if (item.asked) yield* item.unasked();
      else if (!item.isBlank()) yield item;
    }
  }

  *remarks(): Generator<[item: Item, text: string]> {
    if (this.remarked !== undefined) yield [this, this.remarked];
    for (const item of this.children()) yield* item.remarks();
  }

  private child(key: PropertyKey): Item | undefined {
    return Array.isArray(this.content) ? this.content[Number(key)] : this.peek(String(key));
  }

  private children(): Item[] {
    if (this.content instanceof Map) return [...this.content.values()];
    return Array.isArray(this.content) ? this.content : [];
  }

  private isBlank(): boolean {
    if (Array.isArray(this.content)) return this.content.length === 0;
    return this.isMap ? this.children().every((item) => item.isBlank()) : this.isUnset;
  }
}
