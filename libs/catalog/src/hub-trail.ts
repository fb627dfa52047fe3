import { parseJson, type JsonObject, type JsonText } from '@toolway/protocol';
import { z } from 'zod';

/**
 * In the `_meta` of a list that one hub gives another: the hubs that its items have passed through. Two hubs that
 * offered each other's lists would make both grow without end.
 */
export const HUBS_KEY = 'dev.toolway/hubs';

const hubsSchema = z.array(z.string().max(64)).max(1000);

export const hubsNamedIn = (meta: JsonText | undefined): string[] | undefined =>
  meta === undefined ? undefined : hubsSchema.safeParse((parseJson(meta) as JsonObject)[HUBS_KEY]).data;
