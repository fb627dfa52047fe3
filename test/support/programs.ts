import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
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
