import { hash } from 'node:crypto';
import { instancesOf, type PerUser, type Server } from '@toolway/servers';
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

const destinations = new WeakMap<Server, string>();

/** A program may be updated without asking its users again. An address may not be changed. */
export function destinationOf(server: Server): string {
  const { connection } = server;
  if (connection.type === 'stdio') return 'process';
  let destination = destinations.get(server);
  if (destination === undefined) {
    const urls = new Set(instancesOf(server).map(({ url = connection.url }) => url.replace(/[?#].*/s, '')));
    destinations.set(server, (destination = hash('sha256', JSON.stringify([...urls].sort()), 'base64url')));
  }
  return destination;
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
