import { once } from 'node:events';
import { createServer, request } from 'node:http';
import { connect } from 'node:net';

const CREDENTIALS = `Basic ${btoa('me:p@ss')}`;

/**
 * A forward proxy that asks for credentials, and knows only the hosts in `ports`, each as a port on loopback.
 * `passed` holds what it has let through: `CONNECT host`, or `HTTP host` for a request that it forwarded.
 */
export async function startForwardProxy(ports: Record<string, number>) {
  const passed = new Set<string>();
  const sockets = new Set();
  const refusalOf = ({ headers }, hostname) =>
    headers['proxy-authorization'] !== CREDENTIALS ? 407 : ports[hostname] ? undefined : 403;

  const server = createServer((incoming, response) => {
    const { hostname, pathname, search } = new URL(incoming.url);
    const refusal = refusalOf(incoming, hostname);
    if (refusal) return response.writeHead(refusal).end();
    passed.add(`HTTP ${hostname}`);
    const { method, headers } = incoming;
    const target = { host: '127.0.0.1', port: ports[hostname], path: pathname + search, method, headers, agent: false };
    const onward = request(target, (answer) => {
      response.writeHead(answer.statusCode, answer.headers).flushHeaders();
      answer.pipe(response);
    });
    incoming.pipe(onward.on('error', () => response.destroy()));
    response.on('close', () => onward.destroy());
  });
  server.on('connection', (socket) => sockets.add(socket.on('error', () => undefined)));
  server.on('connect', (incoming, client) => {
    const [hostname] = incoming.url.split(':');
    const refusal = refusalOf(incoming, hostname);
    if (refusal) return client.end(`HTTP/1.1 ${refusal} Refused\r\n\r\n`);
    passed.add(`CONNECT ${hostname}`);
    const onward = connect(ports[hostname], '127.0.0.1').on('error', () => client.destroy());
    client.on('close', () => onward.destroy()).write('HTTP/1.1 200 OK\r\n\r\n');
    client.pipe(onward).pipe(client);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');

  const host = `127.0.0.1:${server.address().port}`;
  return {
    host,
    url: `http://me:p%40ss@${host}`,
    passed,
    close() {
      server.close();
      for (const socket of sockets) socket.destroy();
    },
  };
}
