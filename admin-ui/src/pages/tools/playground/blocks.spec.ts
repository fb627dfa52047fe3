import { blocksOf } from './blocks';

test.each([
  ['image/png', 'image', 'image/png'],
  ['audio/wav; rate=8000', 'audio', 'audio/wav'],
  ['text/html', 'file', 'application/octet-stream'],
  ['image/png,<script>', 'image', 'image/png'],
  [undefined, 'file', 'application/octet-stream'],
])('a blob of the type %s becomes %s', (mimeType, kind, type) => {
  expect(blocksOf({ contents: [{ uri: 'u', mimeType, blob: 'AA==' }] })).toEqual([
    { kind, caption: 'u', content: `data:${type};base64,AA==` },
  ]);
});

test('a block of an unknown type is shown as JSON', () => {
  const [{ content }] = blocksOf({ content: [{ type: 'hologram', size: 3 }] });
  expect(JSON.parse(content)).toEqual({ type: 'hologram', size: 3 });
});
