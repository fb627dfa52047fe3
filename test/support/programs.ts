import { execFile, execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import which from 'which';
import { ROOT } from './command.ts';

/** What a program prints, run to its end in the checkout. If it fails, the error holds both of its outputs. */
export async function outputOf(program: string, args: string[], options = {}): Promise<string> {
  try {
    return (await promisify(execFile)(program, args, { cwd: ROOT, maxBuffer: 2 ** 26, ...options })).stdout;
  } catch (error) {
    throw new Error(`${error.message}\n${error.stdout}`, { cause: error });
  }
}

/** The path of a release of Node, which npx fetches. */
export async function nodeRelease(version: string, cwd: string): Promise<string> {
  const ask = ['-y', `node@${version}`, '-p', 'JSON.stringify([process.version, process.execPath])'];
  const [found, path] = JSON.parse(await outputOf('npx', ask, { cwd }));
  expect(found).toBe(`v${version}`);
  return path;
}

/** A program on PATH, or else the one that `.ci/programs` installs. */
export const installed = (name: string): string =>
  which.sync(name, { nothrow: true }) ??
  join(execFileSync(join(ROOT, '.ci/programs'), { encoding: 'utf8' }).trim(), name);

/** A self-signed certificate for these names, which is also the CA that a client must trust. */
export function makeCertificate(folder: string, ...names: string[]) {
  const [certFile, keyFile] = [join(folder, 'cert.pem'), join(folder, 'key.pem')];
  const request = 'req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2 -subj /CN=test'.split(' ');
  const subjects = `subjectAltName=${names.map((name) => `DNS:${name}`).join()}`;
  execFileSync(installed('openssl'), [...request, '-addext', subjects, '-keyout', keyFile, '-out', certFile], {
    stdio: 'pipe',
  });
  return { certFile, keyFile, cert: readFileSync(certFile, 'utf8'), key: readFileSync(keyFile, 'utf8') };
}
