import { listCatalog, listEndpoints, listKeys, listServers, listUsers } from '../api';
import { endpointLabel } from './endpoint-label';
import type { Suggest } from './pick';

const named = (name: string, hint?: string) => ({ value: name, label: name, hint });

export const suggest = {
  servers: async (query, signal) => (await listServers({ query, signal })).items.map(({ name }) => named(name)),
  users: async (query, signal) => (await listUsers({ query, signal })).items.map(({ username }) => named(username)),
  tools: async (query, signal) => (await listCatalog({ query, signal })).items.map(({ name }) => named(name)),
  /** By id, as several owners may use one name. */
  keys: async (query, signal) =>
    (await listKeys({ query, signal })).items.map(({ id, name, owner }) => ({
      ...named(name, owner ?? ''),
      value: id,
    })),
  /** By the address that users know, such as `/mcp/dev`. */
  endpoints: async ({ q, limit }, signal) => {
    const query = { limit, q: q?.replace(/^\/(mcp\/?)?/, '') || undefined };
    return (await listEndpoints({ query, signal })).items.map(({ path }) => named(endpointLabel(path)));
  },
} satisfies Record<string, Suggest>;
