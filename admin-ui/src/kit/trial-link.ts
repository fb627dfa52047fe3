import type { CatalogEntry } from '../api';

/** Where an entry can be read in full and tried. */
export const trialLink = ({ kind, name, server }: CatalogEntry) => ({
  link: '/tools/playground',
  queryParams: { kind: kind === 'tools' ? undefined : kind, server, name },
});
