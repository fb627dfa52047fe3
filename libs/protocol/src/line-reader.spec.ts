import fc from 'fast-check';
import { LineReader } from './line-reader.ts';

const character = fc.constantFrom(...'a{" é中😀\r\u0085\u2028\u2029\uFEFF\0');
const line = fc.string({ unit: character, maxLength: 200, size: 'max' });
const chunkSizes = fc.array(fc.oneof(fc.integer({ min: 1, max: 5 }), fc.integer({ min: 1, max: 900 })), {
  minLength: 1,
});

function read(text, sizes, maxBytes) {
  const seen = [];
  const reader = new LineReader(maxBytes, {
    onLine: (one) => seen.push(one),
    onOverflow: (head, tail) => seen.push({ head, tail }),
  });
  const bytes = Buffer.from(text);
  for (let at = 0, turn = 0; at < bytes.length; turn++) {
    reader.push(bytes.subarray(at, (at += sizes[turn % sizes.length])));
  }
  return { seen, reader };
}

test('lines arrive exactly, however the bytes are cut, and only a newline ends one', () => {
  fc.assert(
    fc.property(fc.array(line), fc.constantFrom('', '\r'), chunkSizes, (lines, ending, sizes) => {
      const sent = lines.map((one) => one + ending);
      expect(read(sent.map((one) => `${one}\n`).join(''), sizes, 1000).seen).toEqual(sent);
    }),
    { seed: 1, numRuns: 300 },
  );
});

test('a line past the limit is reported by its first and last bytes, and its neighbours arrive', () => {
  fc.assert(
    fc.property(fc.array(line), chunkSizes, fc.integer({ min: 1, max: 400 }), (lines, sizes, maxBytes) => {
      const expected = lines.map((one) => {
        const bytes = Buffer.from(one);
        if (bytes.length <= maxBytes) return one;
        return { head: bytes.subarray(0, 256).toString(), tail: bytes.subarray(-256).toString() };
      });
      expect(read(lines.map((one) => `${one}\n`).join(''), sizes, maxBytes).seen).toEqual(expected);
    }),
    { seed: 2, numRuns: 300 },
  );
});

test('passing the limit is told once for each line, before that line ends', () => {
  const heads = [];
  const reader = new LineReader(4, { onLine: () => undefined, onLimit: (head) => heads.push(head) });
  for (const chunk of ['abc', 'de', 'fg', 'h\nfits\n123456']) reader.push(Buffer.from(chunk));
  expect(heads).toEqual(['abcde', '123456']);
});

test.each([1, 100])('the limit counts bytes and includes its own value, in chunks of %i', (size) => {
  expect(read('éé\nééx\n', [size], 4).seen).toEqual(['éé', { head: 'ééx', tail: 'ééx' }]);
});

test('an unfinished line waits for a flush, and is handed over once', () => {
  const { seen, reader } = read('one\ntw中', [2], 100);
  expect(seen).toEqual(['one']);
  reader.flush();
  reader.flush();
  expect(seen).toEqual(['one', 'tw中']);
});
