import type { ServerForm } from '../../api';

const quoted = (word: string): string => (/^[^\s"']+$/.test(word) ? word : JSON.stringify(word));

export const commandLineOf = ({ command, args = [] }: { command: string; args?: string[] }): string =>
  [command, ...args].map(quoted).join(' ');

/** A server's command line or address, to read. */
export const targetOf = ({ connection }: ServerForm): string =>
  connection.type === 'stdio' ? commandLineOf(connection) : connection.url;
