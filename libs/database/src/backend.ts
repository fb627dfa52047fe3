import type { PoolConfig } from 'pg';

/** What differs between the embedded database and a server. Both are spoken to by the `pg` driver. */
export interface Backend {
  readonly kind: 'embedded' | 'server';
  readonly description: string;
  readonly poolConfig: PoolConfig;
  /** How many more connections there are for `Database.reserved`. */
  readonly reservedConnections?: number;
  /** Statements for each new connection of the pool. */
  readonly sessionSetup: readonly string[];
  /** False while a server is known to be away. */
  readonly isAvailable?: boolean;
  listen(channel: string, onNotify: () => void): void;
  /** Cuts every connection and refuses new ones, within a bounded time. */
  close(): Promise<void>;
}
