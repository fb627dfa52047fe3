import { Configuration1798200000000 } from './1798200000000-configuration.ts';
import { ConfigFiles1798200000001 } from './1798200000001-config-files.ts';
import { DataPlane1798200000002 } from './1798200000002-data-plane.ts';
import { Vectors1798200000003 } from './1798200000003-vectors.ts';
import { Admin1798200000004 } from './1798200000004-admin.ts';
import { RevokedTokens1798200000005 } from './1798200000005-revoked-tokens.ts';
import { Replicas1798200000006 } from './1798200000006-replicas.ts';
import { Identity1798200000007 } from './1798200000007-identity.ts';
import { Review1798200000008 } from './1798200000008-review.ts';

/** In order. A released migration is never edited. */
export const MIGRATIONS = [
  Configuration1798200000000,
  ConfigFiles1798200000001,
  DataPlane1798200000002,
  Vectors1798200000003,
  Admin1798200000004,
  RevokedTokens1798200000005,
  Replicas1798200000006,
  Identity1798200000007,
  Review1798200000008,
];
