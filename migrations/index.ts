import { Configuration1798200000000 } from './1798200000000-configuration.ts';
import { Access1798200000001 } from './1798200000001-access.ts';
import { Catalog1798200000002 } from './1798200000002-catalog.ts';
import { Traffic1798200000003 } from './1798200000003-traffic.ts';
import { Replicas1798200000004 } from './1798200000004-replicas.ts';

/** In order. A released migration is never edited. */
export const MIGRATIONS = [
  Configuration1798200000000,
  Access1798200000001,
  Catalog1798200000002,
  Traffic1798200000003,
  Replicas1798200000004,
];
