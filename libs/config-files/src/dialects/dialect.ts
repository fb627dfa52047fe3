import type { Variables } from '@toolway/environment';
import type { Declarations } from '../declarations.ts';
import type { Findings } from '../findings.ts';
import type { Item } from '../item.ts';
import type { Form, Syntax } from '../syntax/parse-text.ts';

export interface Reading {
  findings: Findings;
  variables: Variables;
  /** For a text that is one server with no name. */
  serverName?: string;
}

/** One program's way of writing a config file. */
export interface Dialect<Id extends string = string> {
  readonly id: Id;
  readonly name: string;
  /** JSON by default. */
  readonly syntax?: Syntax;
  /** Tells by shape, never by the file's name. */
  recognises(root: Item, form: Form): boolean;
  /** Runs nothing and reads no other file. Keys that it does not ask for are reported as not acted on. */
  read(root: Item, reading: Reading): Declarations;
}
