import { once } from 'node:events';
import { createServer } from 'node:net';
import { describeError } from './errors.ts';

type PortFault = [cause: string, remedy: string];

interface Address {
  readonly host: string;
  readonly port: number;
}

/** Words what `listen` has thrown. */
export function portFaultOf(error: unknown, { host, port }: Address): PortFault {
  switch ((error as NodeJS.ErrnoException).code) {
    case 'EADDRINUSE':
      return [
        `Port ${port} on ${host} is in use.`,
        'Stop the program that has it, or choose another with --port or PORT.',
      ];
    case 'EACCES':
      return [`This user may not listen on port ${port}.`, 'Choose one above 1023 with --port or PORT.'];
    case 'EADDRNOTAVAIL':
    case 'ENOTFOUND':
    case 'EAI_AGAIN':
      return [
        `"${host}" is no address of this machine.`,
        'Give one with --host or HOST, such as 127.0.0.1 or 0.0.0.0.',
      ];
    default:
      return [
        `Cannot listen on ${host}:${port}: ${describeError(error)}.`,
        'Check --host and --port, or HOST and PORT.',
      ];
  }
}

/** Why a hub could not listen there. Nothing if it could. */
export async function probePort(address: Address): Promise<PortFault | undefined> {
  const probe = createServer((socket) => socket.destroy());
  try {
    await once(probe.listen(address.port, address.host), 'listening');
  } catch (error) {
    return portFaultOf(error, address);
  }
  await once(probe.close(), 'close');
  return undefined;
}
