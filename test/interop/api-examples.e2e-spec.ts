import { execFile } from 'node:child_process';
import { readFile } from 'node:fs/promises';
import { promisify } from 'node:util';
import { startHub, stopHubs } from '../support/hub.ts';

afterAll(stopHubs);

async function examplesIn(page: string) {
  const text = await readFile(new URL(`../../docs/${page}`, import.meta.url), 'utf8');
  return Array.from(text.matchAll(/^```sh\n(.*?)^```/gms), ([, script]) => script);
}

test('the commands of the pages on the API and on access work as written', async () => {
  const hub = await startHub({
    variables: { ...process.env, PORT: '0' },
  });
  const script = [...(await examplesIn('api.md')), ...(await examplesIn('access.md'))].join('\n');
  const env = { PATH: process.env.PATH, HUB: hub.url, PASSWORD: hub.credentials.password };
  const { stdout } = await promisify(execFile)('bash', ['-e', '-o', 'pipefail', '-c', script], { env });
  expect(stdout).toContain('Echo: hi');
  expect(stdout).toMatch(/server.create\ngroup.create\nuser.create\nkey.create\nkey.rotate\nkey.delete\necho\ntwa_/);
  expect(stdout).toContain("everything-echo\nThe group's member does not select it.");
  expect(stdout).toContain('"tool": "get-sum"');
}, 300_000);
