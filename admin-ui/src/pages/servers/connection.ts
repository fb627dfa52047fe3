import type { ServerForm } from '../../api';

export type Connection = ServerForm['connection'];
export type Remote = Exclude<Connection, { type: 'stdio' | 'library' }>;

export type ServerKind = 'mcp' | 'openapi' | 'library';

export const kindOf = (type: Connection['type']): ServerKind =>
  type === 'openapi' || type === 'library' ? type : 'mcp';

export const remoteOf = (connection: Connection): Remote | undefined =>
  connection.type === 'stdio' || connection.type === 'library' ? undefined : connection;
