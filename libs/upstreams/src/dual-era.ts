import { isJsonObject } from '@toolway/protocol';
import type { Handshake } from './upstream.ts';

/** What a server can do in either of its eras. A capability, or a feature of one, counts if one era declares it. */
export function combined(modern: Handshake, legacy: Handshake): Handshake {
  const both = Object.entries(modern.capabilities).map(([name, features]): [string, unknown] => {
    const older = legacy.capabilities[name];
    if (!isJsonObject(features) || !isJsonObject(older)) return [name, features];
    return [name, { ...older, ...Object.fromEntries(Object.entries(features).filter(([, has]) => has !== false)) }];
  });
  return {
    revision: modern.revision,
    capabilities: { ...legacy.capabilities, ...Object.fromEntries(both) },
    serverInfo: { ...legacy.serverInfo, ...modern.serverInfo },
    instructions: modern.instructions ?? legacy.instructions,
  };
}
