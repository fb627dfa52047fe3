import { Configuration1798200000000 } from './1798200000000-configuration.ts';

/** In order. A released migration is never edited. */
export const MIGRATIONS = [Configuration1798200000000];
