import type { ServerForm } from '../../api';

const quoted = (word: string): string => (/^[^\s"']+$/.test(word) ? word : JSON.stringify(word));

/** A server's command line or address, to read. */
export const targetOf = ({ connection }: ServerForm): string =>
  connection.type === 'stdio' ? [connection.command, ...(connection.args ?? [])].map(quoted).join(' ') : connection.url;
