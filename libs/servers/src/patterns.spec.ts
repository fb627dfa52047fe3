import fc from 'fast-check';
import { matcherOf } from './patterns.ts';

const textOf = (...letters: string[]) => fc.string({ unit: fc.constantFrom(...letters), maxLength: 7 });

test('a pattern fits what the like regular expression does, and its other characters are plain', () => {
  const property = fc.property(textOf('a', 'b', '.', '*'), textOf('a', 'b', '.'), (pattern, text) => {
    const expression = new RegExp(`^${pattern.replaceAll('.', '\\.').replaceAll('*', '.*')}$`);
    expect(matcherOf([pattern])(text)).toBe(expression.test(text));
  });
  fc.assert(property, { seed: 1, numRuns: 5000 });
});
