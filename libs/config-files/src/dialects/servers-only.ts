import type { Declarations, Section } from '../declarations.ts';

const none = <Value>(): Section<Value> => ({ entries: [], held: new Set() });

/** What a file declares whose dialect knows nothing but servers. */
export function serversOnly(servers: Declarations['servers']): Declarations {
  return {
    servers,
    groups: none(),
    users: none(),
    keys: none(),
    settings: { values: new Map(), held: new Set() },
    databaseUrl: '',
  };
}
