import { once } from 'node:events';
import { connect, createServer, type AddressInfo, type Socket } from 'node:net';

/** The type of PostgreSQL's NotificationResponse. A length follows each type, and counts itself. */
const NOTIFICATION = 'A'.charCodeAt(0);
const HEAD_BYTES = 5;

function passAllButNotifications(from: Socket, to: Socket): void {
  let unsent = Buffer.alloc(0);
  from.on('data', (chunk: Buffer) => {
    unsent = Buffer.concat([unsent, chunk]);
    while (unsent.length >= HEAD_BYTES && unsent.length > unsent.readInt32BE(1)) {
      const end = 1 + unsent.readInt32BE(1);
      if (unsent[0] !== NOTIFICATION) to.write(unsent.subarray(0, end));
      unsent = unsent.subarray(end);
    }
  });
}

/** A loopback port in front of the database at `url`, on which every notification is lost. */
export async function startDeafProxy(url: string): Promise<{ url: string; close(): void }> {
  const { hostname, port } = new URL(url);
  const server = createServer({ noDelay: true }, (client) => {
    const upstream = connect({ host: hostname, port: Number(port), noDelay: true });
    client.on('error', () => undefined).on('close', () => upstream.destroy());
    upstream.on('error', () => undefined).on('close', () => client.destroy());
    client.pipe(upstream);
    passAllButNotifications(upstream, client);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const host = `127.0.0.1:${(server.address() as AddressInfo).port}`;
  return { url: Object.assign(new URL(url), { host, search: 'sslmode=disable' }).href, close: () => server.close() };
}
