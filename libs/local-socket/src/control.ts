import type { StartFlags, Variables } from '@toolway/environment';

/** What the socket serves besides the hub's routes. They concern the process, and so have no address on the network. */
export const CONTROL = {
  /** GET: a `HubProcess`. */
  process: '/local/process',
  /** GET: a `Launch`. */
  launch: '/local/launch',
  /** POST: the response stays open until the process has ended. */
  stop: '/local/stop',
  /** GET: an archive of the database. */
  backup: '/local/backup',
  /** POST: rotates the secret key, and answers when that is done. */
  rotateKey: '/local/rotate-key',
} as const;

export interface HubProcess {
  readonly pid: number;
  /** Where this machine reaches it over the network, BASE_PATH included. */
  readonly url: string;
  readonly database: 'embedded' | 'server';
  /** Nothing for a hub in the foreground. */
  readonly logFile: string | undefined;
}

/** All that it takes to start the same hub again. */
export interface Launch {
  readonly cwd: string;
  readonly flags: StartFlags;
  readonly variables: Variables;
}
