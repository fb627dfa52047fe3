import { settingsSchema } from '@toolway/settings';
import type { Findings } from '../findings.ts';
import type { Item } from '../item.ts';

export const THIS_MACHINE = '127.0.0.1';

/** A bad entry admits nobody, and a list of nothing else must not become the empty one, which admits everybody. */
export function readNetworks(stated: Item, findings: Findings): string[] {
  const items = stated.ask().isList ? stated.list() : [stated];
  const networks = items.flatMap((item) => {
    const { data } = settingsSchema.shape['routing.allowedNetworks'].safeParse([item.dismiss().value]);
    if (!data) findings.problem(item, `${item.path} must be an IP address or a CIDR range. It is skipped.`);
    return data ?? [];
  });
  return networks.length === 0 && items.length > 0 ? [THIS_MACHINE] : networks;
}
