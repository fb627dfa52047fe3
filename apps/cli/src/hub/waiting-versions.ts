import type { ShownServer } from '@toolway/admin-api';
import type { Page } from '@toolway/rest';
import type { HubClient } from './hub-client.ts';
import { Refusal } from './refusal.ts';

/** How many of a server's definitions wait for review. None are known while the hub's database is away. */
export async function countWaiting(hub: HubClient, { id, review }: ShownServer): Promise<number> {
  if (review === 'accept') return 0;
  try {
    const { total, items } = await hub.get<Page<unknown>>('versions', { server: id, waiting: true, limit: 1 });
    return total ?? items.length;
  } catch (error) {
    if (error instanceof Refusal) return 0;
    throw error;
  }
}
