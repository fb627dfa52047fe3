import type { Connection } from '@toolway/servers';
import type { Rewrite } from './placeholders.ts';

/** What a server's entry leaves unsaid, because its dialect takes it for granted. */
export interface Habits {
  /** By default the entry's key. */
  name?: string;
  /** Of the key `timeout`. With none, it is guessed from the number, and the guess is noted. */
  timeoutUnit?: 'seconds' | 'milliseconds';
  /** What the key `timeout` limits: by default each call. */
  timeoutFor?: 'call' | 'start';
  /** For spellings of a type that mean something else than they do for us. */
  typeOf?: (spelling: string) => Connection['type'] | undefined;
  rewrite?: Rewrite;
  /** The file is a client's, whose redirect address for OAuth is not the hub's. */
  isClient?: boolean;
}
