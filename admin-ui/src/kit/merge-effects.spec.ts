import { mergeEffects } from './merge-effects';

test('one change on several endpoints is told once, and apart from the same change for others', () => {
  const effect = (endpoint, name) => ({
    endpoint,
    principals: [{ kind: 'key', name }],
    gained: [{ server: 's', tool: 't' }],
    lost: [],
  });
  const merged = mergeEffects([effect('', 'a'), effect('dev', 'b'), effect('dev', 'a')]);
  expect(merged.map(({ principals, endpoints }) => [principals[0].name, endpoints])).toEqual([
    ['a', ['', 'dev']],
    ['b', ['dev']],
  ]);
});
