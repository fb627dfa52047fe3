import type { ServerForm } from '../../api';
import { remoteOf } from './connection';

const quoted = (word: string): string => (/^[^\s"']+$/.test(word) ? word : JSON.stringify(word));

export const commandLineOf = ({ command, args = [] }: { command: string; args?: string[] }): string =>
  [command, ...args].map(quoted).join(' ');

/** A server's command line or address, to read. */
export function targetOf({ connection }: ServerForm): string {
  if (connection.type === 'stdio') return commandLineOf(connection);
  const { url, openapi } = remoteOf(connection) ?? {};
  return url || (openapi?.url ?? '');
}
