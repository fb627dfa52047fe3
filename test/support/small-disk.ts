import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { appendFile, mkdtemp, rm, rmdir, statfs } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

const TMPFS_MAGIC = 0x01021994;
const OWN_MOUNTS = ['--map-root-user', '--mount'];

/** It takes Linux, with user namespaces. */
export const hasSmallDisks =
  spawnSync('unshare', [...OWN_MOUNTS, 'mount', '-t', 'tmpfs', 'trial', tmpdir()]).status === 0;

/** A tmpfs that is mounted for one idle process alone and reached through /proc, so that it goes with that process. */
export async function mountSmallDisk(mebibytes: number) {
  const mountPoint = await mkdtemp(join(tmpdir(), 'toolway-disk-'));
  const script = `mount -t tmpfs -o size=${mebibytes}m small "$0" && echo mounted && exec cat`;
  const holder = spawn('unshare', [...OWN_MOUNTS, 'sh', '-c', script, mountPoint], {
    stdio: ['pipe', 'pipe', 'inherit'],
  });
  const exited = once(holder, 'exit');
  await Promise.race([once(holder.stdout, 'data'), exited]);
  const path = `/proc/${holder.pid}/root${mountPoint}`;
  const filler = join(path, 'filler');

  return {
    path,
    /** Takes all of its room but this much. */
    async fill(spareBytes = 0) {
      const { type, bsize, blocks, bavail } = await statfs(path);
      // Nothing but this disk may ever be filled.
      expect([type, bsize * blocks]).toEqual([TMPFS_MAGIC, mebibytes * 2 ** 20]);
      await appendFile(filler, Buffer.alloc(Math.max(bavail * bsize - spareBytes, 0))).catch((error) => {
        // Another writer has taken the rest.
        if (error.code !== 'ENOSPC') throw error;
      });
    },
    free: () => rm(filler),
    async remove() {
      holder.stdin.end();
      await exited;
      await rmdir(mountPoint);
    },
  };
}
