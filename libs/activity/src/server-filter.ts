import type { ServersService } from '@toolway/servers';

/** A name stands for the server that has it now, with its calls from before a rename; or else for one that had it. */
export const serverMeant = (servers: ServersService, ref: string | undefined): string | undefined =>
  servers.current.find(({ name }) => name === ref)?.id ?? ref;
