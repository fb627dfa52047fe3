import { isModern, type RpcError } from '@toolway/protocol';
import { hasTags, type Server } from '@toolway/servers';
import type { Demand, Shortfall } from '@toolway/supervision';
import type { View } from '@toolway/view';
import type { Context } from './context.ts';
import { invalidParams, noRoom, unavailable } from './errors.ts';
import { describeTags, tagsAskedBy } from './tags.ts';
import type { Route, Target } from './target.ts';

const MAX_NAMED_INSTANCES = 20;

const sessionOf = ({ session, revision }: Context): string | undefined =>
  isModern(revision) ? undefined : session?.label;

/** Whose copy of an isolated server a request uses: its session's, or without one its key's. */
export const clientOf = (context: Context): string => sessionOf(context) ?? context.principal.id;

/** The same at one server, where all of a user's clients may share a copy. */
function copyNameOf(context: Context, { perUser, isolation }: Server): string {
  return (perUser && isolation === 'shared' ? context.principal.user?.id : undefined) ?? clientOf(context);
}

/** Which instances may take a call. `pinnedId` names the one on which an earlier round of it ran. */
export function demandOf(context: Context, target: Target, view: View, route: Route, pinnedId?: string): Demand {
  const allows = view.instanceFilter(route.server, { kind: target.kind, key: route.key, isReadOnly: route.isReadOnly });
  const asked = tagsAskedBy(context, target.tags);
  const instanceId = pinnedId ?? target.instanceId;
  const isFree = !allows && asked.length === 0 && instanceId === undefined;
  return {
    accepts: isFree
      ? undefined
      : ({ id, tags }) => (instanceId ?? id) === id && hasTags(tags, asked) && (allows?.(tags) ?? true),
    client: copyNameOf(context, route.server),
    userId: route.server.perUser && context.principal.user?.id,
    hasSession: route.server.isolation === 'session' && sessionOf(context) !== undefined,
  };
}

export function noInstance(
  context: Context,
  target: Target,
  view: View,
  { server }: Route,
  why: Exclude<Shortfall, 'coming' | 'unconnected'>,
): RpcError {
  if (why === 'full') return noRoom(server);
  const asked = describeTags(tagsAskedBy(context, target.tags));
  if (why !== 'unmatched' && why !== 'ambiguous') return unavailable(server, why, asked && ` with the tags ${asked}`);

  const known = view.instancesOf(server).map(({ tags }) => describeTags(Object.entries(tags)) || 'no tags');
  const choices = `Its instances have: ${known.slice(0, MAX_NAMED_INSTANCES).join('; ') || 'none that you may use'}.`;
  if (why === 'unmatched') {
    return invalidParams(`No instance of "${server.name}" ${asked ? `has the tags ${asked}` : 'fits'}. ${choices}`);
  }
  const where = target.isIndirect ? '"requestOptions": {"tags": {…}}' : 'the header x-mcp-tags';
  return invalidParams(`Several instances of "${server.name}" fit. Choose one by its tags, in ${where}. ${choices}`);
}
