import { isJsonObject, membersOf, Meta, toJsonText, withMembers, type JsonText, type Reply } from '@toolway/protocol';
import type { View } from '@toolway/view';
import type { Context } from './context.ts';
import { serverInfoOf } from './introduction.ts';

const CACHEABLE = /^(server\/discover|resources\/read|.*\/list)$/;

const identities = new WeakMap<View, JsonText>();

function identityOf(view: View): JsonText {
  let identity = identities.get(view);
  if (identity === undefined) identities.set(view, (identity = toJsonText(serverInfoOf(view))));
  return identity;
}

/** Adds what the modern era wants of every result, and the hub or a legacy server has left out. */
export function modernResult({ principal }: Context, view: View, method: string, answer: Reply): Reply {
  const { value, text } = answer;
  // What is missing goes in front, since that needs no scan of a result that may be long.
  let missing = value.resultType === undefined ? '"resultType":"complete",' : '';
  const changes: Record<string, JsonText> = {};

  if (value._meta === undefined) missing += `"_meta":{"${Meta.serverInfo}":${identityOf(view)}},`;
  else if (isJsonObject(value._meta) && !(view.directServer && Meta.serverInfo in value._meta)) {
    changes._meta = withMembers(membersOf(text).get('_meta') ?? '{}', { [Meta.serverInfo]: identityOf(view) });
  }
  if (method !== 'tools/call' && CACHEABLE.test(method) && value.resultType !== 'input_required') {
    if (value.ttlMs === undefined) missing += '"ttlMs":0,';
    if (value.cacheScope === undefined) missing += '"cacheScope":"private",';
    else if (principal.kind !== 'anonymous') changes.cacheScope = '"private"';
  }

  const changed = Object.keys(changes).length > 0 ? withMembers(text, changes) : text;
  if (!missing) return { ...answer, text: changed };
  return {
    ...answer,
    text: /^\s*\{\s*\}/.test(changed) ? `{${missing.slice(0, -1)}}` : `{${missing}${changed.trimStart().slice(1)}`,
  };
}
