// Loaded into each measured process, so that it reports on itself: all its threads, and none of its children.
import { isMainThread } from 'node:worker_threads';

if (isMainThread) {
  process.on('message', (asked: 'cpu' | 'memory') => {
    if (asked === 'memory') globalThis.gc?.();
    const { user, system } = process.cpuUsage();
    process.send?.(asked === 'cpu' ? user + system : process.memoryUsage().heapUsed);
  });
  process.channel?.unref();
}
