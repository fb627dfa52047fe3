import { isIPv6, type AddressInfo } from 'node:net';
import type { NestFastifyApplication } from '@nestjs/platform-fastify';
import { portFaultOf, probePort, StartupError, type Environment } from '@toolway/environment';

/** Throws now what `listen` would throw after the seconds that opening the database takes. */
export async function checkAddress(environment: Environment): Promise<void> {
  const fault = await probePort(environment);
  if (fault) throw new StartupError(fault.join(' '));
}

/** Resolves with the address at which this machine reaches the hub, BASE_PATH included. */
export async function listen(app: NestFastifyApplication, environment: Environment): Promise<string> {
  const fastify = app.getHttpAdapter().getInstance();
  try {
    await fastify.listen({ port: environment.port, host: environment.host });
  } catch (error) {
    throw new StartupError(portFaultOf(error, environment).join(' '));
  }
  const { address, port } = fastify.server.address() as AddressInfo;
  const host = address === '0.0.0.0' || address === '::' ? '127.0.0.1' : address;
  return `http://${isIPv6(host) ? `[${host}]` : host}:${port}${environment.basePath}`;
}
