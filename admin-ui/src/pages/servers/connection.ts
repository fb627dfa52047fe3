import type { ServerForm } from '../../api';

export type Connection = ServerForm['connection'];
export type Remote = Exclude<Connection, { type: 'stdio' | 'library' }>;

export const remoteOf = (connection: Connection): Remote | undefined =>
  connection.type === 'stdio' || connection.type === 'library' ? undefined : connection;
