import { can, GRANT_ALL, principalOf, type Account, type ErrorCode, type Principal } from '@toolway/access';
import { queryText } from '@toolway/rest';
import { WHOLE_HUB, type Endpoint, type ViewsService } from '@toolway/view';

/** Sees all that is enabled, and never calls. */
export const OBSERVER = principalOf({ kind: 'user', id: '', name: '', user: undefined, grants: [GRANT_ALL] });

/** Those who watch over the hub see its whole catalog. What they may call is another matter. */
export const viewerOf = (account: Account): Principal =>
  can(account, 'observe') ? { ...OBSERVER, user: account.principal.user } : account.principal;

export const endpointField = queryText
  .optional()
  .describe(
    'What follows `/mcp/`, such as the name of a group. Empty for `/mcp` itself; by default, all endpoints together.',
  );

export const ENDPOINT_ERRORS: ErrorCode[] = ['unknown_endpoint', 'route_disabled'];

export const endpointOf = (views: ViewsService, path: string | undefined): Endpoint =>
  path === undefined ? WHOLE_HUB : views.endpointAt(path);
