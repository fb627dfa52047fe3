import { execFileSync } from 'node:child_process';
import { chmod, mkdtemp, readFile, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { getCACertificates, setDefaultCACertificates } from 'node:tls';
import { request } from 'undici';
import { ROOT, run } from './command.ts';
import { freePort } from './loopback.ts';
import { installed, makeCertificate } from './programs.ts';
import { until } from './upstreams.ts';

const mainConfig = (folder: string) => `
  daemon off;
  ${process.getuid() === 0 ? `user nobody ${execFileSync('id', ['-gn', 'nobody'])};` : ''}
  pid ${folder}/nginx.pid;
  events { worker_connections 1000; }
  http {
    log_format routes escape=json '{"uri":"$request_uri","status":$status,"upstreams":"$upstream_addr"}';
    access_log ${folder}/access.log routes;
    ${['client_body', 'proxy', 'fastcgi', 'uwsgi', 'scgi'].map((use) => `${use}_temp_path ${folder}/${use};`).join('')}
    include ${folder}/toolway.conf;
  }`;

/**
 * nginx on deploy/nginx/toolway.conf, with only its addresses and certificate changed, and this process trusting it.
 * `replicas` are the variables for the two hubs that it expects. `edit` changes the file further.
 */
export async function startNginx(edit = (config: string) => config) {
  const folder = await mkdtemp(join(tmpdir(), 'toolway-nginx-'));
  // Under root, the workers run as another user.
  await chmod(folder, 0o755);
  const [port, ...ports] = [await freePort(), await freePort(), await freePort()];
  const { cert, certFile, keyFile } = makeCertificate(folder, 'localhost');
  const config = (await readFile(join(ROOT, 'deploy/nginx/toolway.conf'), 'utf8'))
    .replace('listen 443', `listen 127.0.0.1:${port}`)
    .replaceAll('hub.example.com', 'localhost')
    .replace(/:300([12]) /g, (_, number) => `:${ports[number - 1]} `)
    .replace('/etc/ssl/toolway/fullchain.pem', certFile)
    .replace('/etc/ssl/toolway/privkey.pem', keyFile);
  await writeFile(join(folder, 'toolway.conf'), edit(config));
  await writeFile(join(folder, 'nginx.conf'), mainConfig(folder));

  const trusted = getCACertificates();
  setDefaultCACertificates([...trusted, cert]);
  const nginx = run(installed('nginx'), ['-p', folder, '-c', 'nginx.conf', '-e', 'stderr'], { cwd: folder });
  const origin = `https://localhost:${port}`;
  await until(() => {
    if (nginx.stderr.includes('[emerg]')) throw new Error(nginx.stderr);
    return request(origin).then(
      ({ body }) => body.dump().then(() => true),
      () => false,
    );
  });

  const url = `${origin}/x/hub`;
  return {
    url,
    certFile,
    replicas: ports.map((one) => ({
      PORT: String(one),
      PUBLIC_URL: url,
      BASE_PATH: '/x/hub',
      TRUST_PROXY: 'loopback',
    })),
    /** The requests that have ended, each with the replicas that it was tried on. */
    async requests() {
      const lines = (await readFile(join(folder, 'access.log'), 'utf8')).split('\n').slice(0, -1);
      return lines.map((line) => JSON.parse(line));
    },
    async stop() {
      await nginx.stop();
      setDefaultCACertificates(trusted);
      await rm(folder, { recursive: true });
    },
  };
}
