import type { CatalogEntry } from '../api';

/** Where an entry can be read in full and tried. It goes by the server's own name, which is the same on all endpoints. */
export const trialLink = ({ kind, ownName, server }: CatalogEntry) => ({
  link: '/tools/playground',
  queryParams: { kind: kind === 'tools' ? undefined : kind, server, name: ownName },
});
