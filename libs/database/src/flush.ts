import { open } from 'node:fs/promises';

async function flush(path: string, flags: string): Promise<void> {
  const file = await open(path, flags);
  try {
    await file.sync();
  } finally {
    await file.close();
  }
}

export const flushFile = (path: string): Promise<void> => flush(path, 'r+');

/** Makes the names in a directory survive a power cut. Windows has no such call. */
export async function flushDirectory(path: string): Promise<void> {
  if (process.platform !== 'win32') await flush(path, 'r');
}
