import { chmodSync, mkdtempSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { prepareDataDirectory } from './data-directory.ts';
import { Environment } from './environment.ts';

const root = mkdtempSync(join(tmpdir(), 'toolway-'));
afterAll(() => rmSync(root, { recursive: true }));
const prepare = (dataDir) => prepareDataDirectory(new Environment({ dataDir }, {}));
const testWithModes = process.platform === 'win32' ? test.skip : test;

testWithModes('the data directory is for its owner alone, whether new or found', () => {
  const dataDir = join(root, 'a', 'b');
  prepare(dataDir);
  expect(statSync(dataDir).mode & 0o777).toBe(0o700);
  chmodSync(dataDir, 0o755);
  prepare(dataDir);
  expect(statSync(dataDir).mode & 0o777).toBe(0o700);
});

test('a file in its place is refused with the remedy', () => {
  writeFileSync(join(root, 'file'), '');
  expect(() => prepare(join(root, 'file'))).toThrow(/^Cannot use .*file as the data directory .*--data-dir\.$/);
});
