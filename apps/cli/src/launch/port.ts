import { once } from 'node:events';
import { createServer } from 'node:net';

/** Why a hub could not listen there, and what to do. Nothing if it could. */
export async function portFault(host: string, port: number): Promise<[cause: string, remedy: string] | undefined> {
  const probe = createServer((socket) => socket.destroy());
  try {
    await once(probe.listen(port, host), 'listening');
    await once(probe.close(), 'close');
    return undefined;
  } catch (error) {
    const { code, message } = error as NodeJS.ErrnoException;
    if (code === 'EADDRINUSE') {
      return [
        `Port ${port} on ${host} is in use.`,
        'Stop the program that has it, or choose another with --port or PORT.',
      ];
    }
    if (code === 'EACCES')
      return [`This user may not listen on port ${port}.`, 'Choose one above 1023 with --port or PORT.'];
    return [`Cannot listen on ${host}:${port}: ${message}.`, 'Give an address of this machine with --host or HOST.'];
  }
}
