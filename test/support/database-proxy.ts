import { once } from 'node:events';
import { connect, createServer } from 'node:net';

const SSL_REQUEST = Buffer.from('0000000804d2162f', 'hex');

/**
 * A loopback port in front of the database at `url`. Its `mode` says what a new connection meets:
 * `up`, `down` (cut at once), `silent` (never answered) or `without-tls` (a server with `ssl = off`).
 */
export async function startDatabaseProxy(url, mode = 'up') {
  const target = new URL(url);
  const sockets = new Set();
  const own = (socket) => {
    sockets.add(socket);
    return socket.on('error', () => undefined).on('close', () => sockets.delete(socket));
  };
  const forward = (client, head = Buffer.alloc(0)) => {
    const upstream = own(connect(Number(target.port || 5432), target.hostname));
    upstream.on('close', () => client.destroy()).write(head);
    client.on('close', () => upstream.destroy());
    let hasInserted = false;
    client.on('data', (data) => {
      if (!proxy.loses) return;
      hasInserted ||= data.includes('INSERT INTO calls');
      if (!hasInserted || !data.includes('COMMIT')) return;
      if (proxy.loses === 'commit') upstream.destroy();
      else
        upstream
          .unpipe()
          .once('data', () => client.destroy())
          .resume();
      proxy.loses = undefined;
    });
    client.pipe(upstream).pipe(client);
  };
  const server = createServer({ noDelay: true }, (client) => {
    own(client);
    if (proxy.mode === 'down') client.destroy();
    if (proxy.mode === 'up') forward(client);
    if (proxy.mode !== 'without-tls') return;
    client.once('data', (head) => (head.equals(SSL_REQUEST) ? client.end('N') : forward(client, head)));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');

  const proxy = {
    mode,
    /** Cuts the connection of the next batch of calls at its `commit`, or at the `answer` to that. Needs TLS off. */
    loses: undefined,
    url: Object.assign(new URL(url), { host: `127.0.0.1:${server.address().port}` }).href,
    /** Cuts the connections that are open. */
    cut: () => sockets.forEach((socket) => socket.destroy()),
    /** Leaves them open, and passes nothing more. */
    freeze: () => sockets.forEach((socket) => socket.unpipe()),
    close() {
      server.close();
      proxy.cut();
    },
  };
  return proxy;
}
