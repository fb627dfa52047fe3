import type { Variables } from '@toolway/environment';
import type { Declarations } from '../declarations.ts';
import type { Findings } from '../findings.ts';
import type { Item } from '../item.ts';

export interface Reading {
  findings: Findings;
  variables: Variables;
}

/** One program's way of writing a config file. */
export interface Dialect {
  /** Tells by shape, never by the file's name. */
  recognises(root: Item): boolean;
  /** Runs nothing and reads no other file. Keys that it does not ask for are reported as not acted on. */
  read(root: Item, reading: Reading): Declarations;
}
