import { withNames } from './references';

const NAMES = new Map([
  ['1', 'ann'],
  ['2', 'bo'],
]);

test.each([
  ['memberIds', '["1","3"]', '["1","2"]', '[…, "3"]', '[…, "bo"]'],
  ['grant.groupIds', undefined, '["1","2"]', undefined, '["ann", "bo"]'],
  ['ownerId', 'null', '"1"', 'null', '"ann"'],
  ['connection.oauth.clientId', '"1"', '"2"', '"1"', '"2"'],
])('%s goes from %s to %s', (field, before, after, shownBefore, shownAfter) => {
  expect(withNames({ field, before, after }, NAMES)).toEqual({ field, before: shownBefore, after: shownAfter });
});
