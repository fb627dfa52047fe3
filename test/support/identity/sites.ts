import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { createServer } from 'node:https';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { getCACertificates, setDefaultCACertificates } from 'node:tls';
import { Test } from '@nestjs/testing';
import { Resolver } from '@toolway/oauth';
import { freePort } from '../loopback.ts';
import { makeCertificate } from '../programs.ts';

/** Where a site listens. The system has `localhost` at the first, so only an injected resolver leads to the second. */
export const [FIRST, SECOND] = ['127.0.0.1', '127.0.0.2'];

/** For a hub's `instantiate`: `localhost` is at the addresses that `lookUp` gives, and there is no other name. */
export const resolvingBy = (lookUp: () => string[] | Promise<string[]>) => async (module, adapter, options) => {
  async function addressesOf(host: string) {
    if (host !== 'localhost') throw new Error(`getaddrinfo ENOTFOUND ${host}`);
    return (await lookUp()).map((address) => ({ address, family: 4 }));
  }
  const built = await Test.createTestingModule({ imports: [module] })
    .overrideProvider(Resolver)
    .useValue({ addressesOf })
    .compile();
  return built.createNestApplication(adapter, options);
};

export const sendJson = (response, body, status = 200) =>
  response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(body));

/**
 * A stranger's https site at `localhost`, which this process trusts. Each of `pages`, by path, is a JSON document or a
 * function that answers.
 */
export async function startSite() {
  const folder = mkdtempSync(join(tmpdir(), 'toolway-site-'));
  const { cert, key, certFile } = makeCertificate(folder, 'localhost');
  const trusted = getCACertificates();
  setDefaultCACertificates([...trusted, cert]);
  const port = await freePort();
  const site = {
    url: `https://localhost:${port}`,
    certFile,
    pages: {},
    /** The address at which each connection has arrived. */
    connections: [] as string[],
    /** The path of each request. */
    requests: [] as string[],
    async close() {
      await Promise.all(servers.map((server) => new Promise((done) => server.close(done).closeAllConnections())));
      setDefaultCACertificates(trusted);
      rmSync(folder, { recursive: true });
    },
  };
  function answer(request, response) {
    site.requests.push(request.url);
    const page = site.pages[request.url];
    if (typeof page === 'function') page(response);
    else sendJson(response, page ?? {}, page ? 200 : 404);
  }
  const servers = [FIRST, SECOND].map((address) =>
    createServer({ cert, key }, answer)
      .on('connection', () => site.connections.push(address))
      .listen(port, address),
  );
  await Promise.all(servers.map((server) => once(server, 'listening')));
  return site;
}
