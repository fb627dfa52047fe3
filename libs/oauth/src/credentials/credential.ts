import { hash } from 'node:crypto';
import type { Variables } from '@toolway/environment';
import { connectionOf, instancesOf, isRemote, resolvePlaceholders, type PerUser, type Server } from '@toolway/servers';
import type { CredentialEntity } from './credential.entity.ts';

export type Credential = Readonly<Omit<CredentialEntity, 'sealedGrant'>>;

/** What a user has filled in, by the declared names. */
export interface Values {
  readonly headers: Readonly<Record<string, string>>;
  readonly env: Readonly<Record<string, string>>;
}

export const NO_VALUES: Values = { headers: {}, env: {} };

/** Differs once a connection that was made with it is out of date. */
export const stampOf = ({ id, changedAt, grantId }: Credential): string => `${id} ${changedAt.getTime()} ${grantId}`;

/** A program may be updated without asking its users again. An address may not be changed, not even by a variable. */
export function destinationOf(server: Server, variables: Variables): string {
  if (!isRemote(server.connection)) return 'process';
  const urls = instancesOf(server).flatMap((instance) => {
    const { resolved } = resolvePlaceholders(connectionOf(server.connection, instance), variables);
    if (!isRemote(resolved)) return [];
    return resolved.url.replace(/[?#].*/s, '') || JSON.stringify(resolved.openapi?.url ?? resolved.openapi?.schema);
  });
  return hash('sha256', JSON.stringify([...new Set(urls)].sort()), 'base64url');
}

/** Of the values that are declared now, as they are sent. */
export function declaredValues({ headers, env }: PerUser, values: Values): Values {
  const of = (fields: { name: string; prefix?: string }[], given: Values['env']): Values['env'] =>
    Object.fromEntries(
      fields.flatMap(({ name, prefix = '' }) =>
        Object.hasOwn(given, name) ? [[name, `${prefix}${given[name]}`]] : [],
      ),
    );
  return { headers: of(headers, values.headers), env: of(env, values.env) };
}

export const lacksValues = (perUser: PerUser, values: Values): boolean =>
  (['headers', 'env'] as const).some((kind) =>
    perUser[kind].some(({ name, required }) => required && !Object.hasOwn(values[kind], name)),
  );
