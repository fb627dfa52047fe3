import fc from 'fast-check';
import { fitsTemplate, qualified, unqualified } from './uris.ts';

const SERVER_ID = '0a1b2c3d-0000-4000-8000-000000000000';

test('a qualified URI keeps its scheme and gives back the original', () => {
  const uris = fc.tuple(fc.constantFrom('ui://', 'file:///', 'urn:', 'a+b.c://', ''), fc.string());
  const property = fc.property(uris, ([scheme, rest]) => {
    const uri = qualified(scheme + rest, SERVER_ID);
    expect(uri.startsWith(scheme.replace('///', '//'))).toBe(true);
    expect(unqualified(uri)).toEqual({ tag: '0a1b2c3d', uri: scheme + rest });
  });
  fc.assert(property, { seed: 1 });
});

test.each([
  ['db://{table}/{id}', 'db://users/7', true],
  ['db://{table}/{id}', 'db://users/7/secrets', false],
  ['db://{table}/rows', 'db://users/rows', true],
  ['db://{table}/rows', 'db://users/columns', false],
  ['file:///{+path}', 'file:///a/b/c.txt', true],
  ['file:///docs/{name}.md', 'file:///docs/a.md.md', true],
  ['file:///docs/{name}.md', 'file:///docs/../b.md', false],
  ['repo://{owner}{/path*}', 'repo://me/src/main.ts', true],
  ['find://all{?q,limit}', 'find://all', true],
  ['find://all{?q,limit}', 'other://all?q=1', false],
  ['fixed://uri', 'fixed://uri', true],
  ['fixed://uri', 'fixed://uri2', false],
  ['a{x}a', 'a', false],
])('%s fits %s: %s', (template, uri, fits) => {
  expect(fitsTemplate(template, uri)).toBe(fits);
});
