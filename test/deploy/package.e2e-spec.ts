import { readFileSync } from 'node:fs';
import { isBuiltin } from 'node:module';
import { join } from 'node:path';
import ts from 'typescript';
import { ROOT } from '../support/command.ts';
import { outputOf } from '../support/programs.ts';

const read = (path: string) => readFileSync(join(ROOT, path), 'utf8');
const manifest = JSON.parse(read('package.json'));

let paths: string[];

beforeAll(async () => {
  // Without scripts, `prepare` does not build anew under the other tests.
  const [{ files }] = JSON.parse(await outputOf('npm', ['pack', '--dry-run', '--json', '--ignore-scripts']));
  paths = files.map(({ path }) => path);
});

test('the package holds the command and the console, and only what runs', () => {
  expect(paths).toEqual(expect.arrayContaining([manifest.bin.toolway, 'admin-ui/dist/index.html']));
  expect(paths.filter((path) => !/^(admin-ui\/)?dist\//.test(path)).sort()).toEqual([
    'LICENSE',
    'README.md',
    'README.zh.md',
    'package.json',
  ]);
  expect(paths.filter((path) => /\.(ts|map|spec\.js|built|tsbuildinfo)$/.test(path))).toEqual([]);
});

test('it imports only what an install brings', () => {
  const imported = paths
    .filter((path) => path.startsWith('dist/'))
    .flatMap((path) => ts.preProcessFile(read(path)).importedFiles.map(({ fileName }) => fileName))
    .filter((name) => !name.startsWith('.') && !isBuiltin(name))
    .map((name) => /^(@[^/]+\/)?[^/]+/.exec(name)[0]);
  expect(imported).toContain('@nestjs/core');
  expect([...new Set(imported)].filter((name) => !(name in manifest.dependencies))).toEqual([]);
});
