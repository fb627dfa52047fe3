import type { Contents } from '@toolway/backup';
import { keyIdIn } from '@toolway/database';

/** What `--json` tells of an archive. */
export const summaryOf = ({ header: { createdAt, release, source, keyCheck }, rows }: Contents) => ({
  createdAt,
  release,
  source,
  keyId: keyIdIn(keyCheck),
  rows,
});
