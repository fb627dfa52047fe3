import { allocateNames } from './public-names.ts';

test('two replicas that saw rivals come in opposite orders end with the same names', () => {
  const one = { serverId: 'a', key: 'b-c', wanted: 'a-b-c' };
  const other = { serverId: 'a-b', key: 'c', wanted: 'a-b-c' };
  const stored = new Set();
  const heldHere = allocateNames([one], 64, undefined, stored);
  const heldThere = allocateNames([other], 64, undefined, stored);

  const here = allocateNames([one, other], 64, heldHere, stored);
  expect(here.get('a').get('b-c')).toBe('a-b-c');
  expect(here.get('a-b').get('c')).toMatch(/^a-b-c_\w{6}$/);
  expect(allocateNames([one, other], 64, heldThere, stored)).toEqual(here);
});
