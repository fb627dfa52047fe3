import { once } from 'node:events';
import { createServer, isIPv6, type AddressInfo } from 'node:net';
import type { NestFastifyApplication } from '@nestjs/platform-fastify';
import { describeError, StartupError, type Environment } from '@toolway/environment';

function causeOf(error: unknown, { host, port }: Environment): string {
  switch ((error as NodeJS.ErrnoException).code) {
    case 'EADDRINUSE':
      return `Port ${port} on ${host} is in use. Stop the program that has it, or choose another with --port or PORT.`;
    case 'EACCES':
      return `This user may not listen on port ${port}. Choose one above 1023 with --port or PORT.`;
    case 'EADDRNOTAVAIL':
    case 'ENOTFOUND':
    case 'EAI_AGAIN':
      return `"${host}" is no address of this machine. Give one with --host or HOST, such as 127.0.0.1 or 0.0.0.0.`;
    default:
      return `Cannot listen on ${host}:${port}: ${describeError(error)}.`;
  }
}

/** Throws now what `listen` would throw after the seconds that opening the database takes. */
export async function checkAddress(environment: Environment): Promise<void> {
  const probe = createServer((socket) => socket.destroy());
  try {
    await once(probe.listen(environment.port, environment.host), 'listening');
  } catch (error) {
    throw new StartupError(causeOf(error, environment));
  }
  await once(probe.close(), 'close');
}

/** Resolves with the address at which this machine reaches the hub, BASE_PATH included. */
export async function listen(app: NestFastifyApplication, environment: Environment): Promise<string> {
  const fastify = app.getHttpAdapter().getInstance();
  try {
    await fastify.listen({ port: environment.port, host: environment.host });
  } catch (error) {
    throw new StartupError(causeOf(error, environment));
  }
  const { address, port } = fastify.server.address() as AddressInfo;
  const host = address === '0.0.0.0' || address === '::' ? '127.0.0.1' : address;
  return `http://${isIPv6(host) ? `[${host}]` : host}:${port}${environment.basePath}`;
}
