import { z } from 'zod';
import type { Item } from '../item.ts';

export const oneOf = <const T extends string>(...values: T[]) => z.enum(values, `must be one of ${values.join(', ')}`);

/** Text that must pass a schema. */
export function textAs(schema: z.ZodType<string>, item: Item): string | undefined {
  return item.isUnset ? undefined : item.check(schema, item.text());
}
