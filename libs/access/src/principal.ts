import { z } from 'zod';
import type { Limited } from './call-limits.ts';

/** What a credential may reach, by id. An empty grant reaches nothing. */
export const grantSchema = z.object({
  all: z.boolean().default(false),
  /** The selections of these groups. */
  groupIds: z.array(z.string()).default([]),
  /** These servers, whole. */
  serverIds: z.array(z.string()).default([]),
});

export type Grant = z.output<typeof grantSchema>;

export const GRANT_ALL: Grant = { all: true, groupIds: [], serverIds: [] };

/** What any of these allows. */
export const unionOf = (grants: readonly Grant[]): Grant => ({
  all: grants.some(({ all }) => all),
  groupIds: [...new Set(grants.flatMap(({ groupIds }) => groupIds))],
  serverIds: [...new Set(grants.flatMap(({ serverIds }) => serverIds))],
});

/** Who is calling. */
export interface Principal {
  /** A `client` has come with an OAuth access token. */
  readonly kind: 'key' | 'client' | 'user' | 'local' | 'anonymous';
  readonly id: string;
  readonly name: string;
  /** Stands for the token that it came with, so that any replica can tell whether that still counts. */
  readonly proof: string | undefined;
  /** The only endpoints that its token opens. Nothing for a credential that opens all. */
  readonly endpointIds: readonly string[] | undefined;
  /** The key, and its user, as far as they have call limits. */
  readonly limited: readonly (Limited & { readonly kind: 'key' | 'user' })[];
  /** The user on whose behalf it acts. */
  readonly user: { readonly id: string; readonly username: string; readonly isAdmin: boolean } | undefined;
  /** It may reach only what every one of these allows: a key's own grant, and its owner's. */
  readonly grants: readonly [Grant, ...Grant[]];
  /** Equal for principals with equal grants, so that they can share a view. */
  readonly grantsKey: string;
}

type Facts = Pick<Principal, 'kind' | 'id' | 'name' | 'user' | 'grants'> & Partial<Principal>;

/** Principals of every kind have the same fields in the same order, so the code of a call meets one shape. */
export function principalOf({ kind, id, name, proof, endpointIds, limited = [], user, grants }: Facts): Principal {
  const limiting = grants.filter((grant) => !grant.all);
  const grantsKey = JSON.stringify(limiting.map((grant) => [grant.groupIds.toSorted(), grant.serverIds.toSorted()]));
  return { kind, id, name, proof, endpointIds, limited, user, grants, grantsKey };
}

/** Whether its credential counts on an endpoint. What it reaches there is for the view to say. */
export const opens = ({ endpointIds }: Principal, endpointId: string): boolean =>
  endpointIds?.includes(endpointId) ?? true;

/** Reaches nothing. */
export const NOBODY = principalOf({ kind: 'anonymous', id: '', name: '', user: undefined, grants: [unionOf([])] });
