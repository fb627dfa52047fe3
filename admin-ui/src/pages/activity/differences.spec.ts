import { differencesOf } from './differences';

test('only the leaves that differ are listed', () => {
  const before = { name: 'a', tools: {}, connection: { args: ['x'], cwd: '/' } };
  const after = { name: 'a', tools: { echo: { enabled: false } }, connection: { args: ['x', 'y'] } };
  expect(differencesOf(before, after, ['tools', 'connection'])).toEqual([
    { field: 'connection.args', before: '["x"]', after: '["x","y"]' },
    { field: 'connection.cwd', before: '"/"', after: undefined },
    { field: 'tools.echo.enabled', before: undefined, after: 'false' },
  ]);
});

test('a changed secret is listed, though it reads the same', () => {
  const masked = { key: '********', keyName: 'same' };
  expect(differencesOf(masked, masked, ['key']).map(({ field }) => field)).toEqual(['key']);
});

test('what was created has no before', () => {
  expect(differencesOf(null, { name: 'a' }, null)).toEqual([{ field: 'name', before: undefined, after: '"a"' }]);
});
