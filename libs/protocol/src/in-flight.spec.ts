import { InFlight } from './in-flight.ts';

test('an item is found by its number until it is taken, and no number comes twice', () => {
  const held = new InFlight();
  const item = { name: 'a' };
  const id = held.add(item);
  expect([held.get(id), held.size]).toEqual([item, 1]);
  expect([held.take(id), held.take(id), held.get(id), held.size]).toEqual([item, undefined, undefined, 0]);
  expect([held.add(item), held.lastId]).toEqual([id + 1, id + 1]);
});

test('a walk goes from the oldest, and leaves out what is taken meanwhile', () => {
  const held = new InFlight();
  const ids = ['a', 'b', 'c'].map((name) => held.add({ name }));
  const seen = [];
  for (const item of held) {
    seen.push(item);
    held.take(ids[1]);
  }
  expect(seen).toEqual([{ name: 'a' }, { name: 'c' }]);
});
