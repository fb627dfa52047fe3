import fc from 'fast-check';
import { Secrets } from './secrets.ts';

const secrets = new Secrets(Buffer.alloc(32, 1));
const others = new Secrets(Buffer.alloc(32, 2));

test('any text comes back as it was sealed, on any replica', () => {
  const replica = new Secrets(Buffer.alloc(32, 1));
  fc.assert(
    fc.property(fc.string({ unit: 'binary' }), (text) => {
      expect(replica.open(secrets.seal(text))).toBe(text);
    }),
    { seed: 1, examples: [[''], ['\uFEFFmarked']] },
  );
});

test('a sealed value shows neither its text nor that another has the same', () => {
  const sealed = secrets.seal('hunter2');
  expect(Buffer.from(sealed.split('.')[2], 'base64url').includes('hunter2')).toBe(false);
  expect(secrets.seal('hunter2')).not.toBe(sealed);
});

test('a value with any byte changed, or cut short, is refused', () => {
  const [version, keyId, encoded] = secrets.seal('hunter2').split('.');
  const bytes = Buffer.from(encoded, 'base64url');
  const open = (changed) => () => secrets.open(`${version}.${keyId}.${Buffer.from(changed).toString('base64url')}`);
  for (const [at, byte] of bytes.entries()) {
    expect(open(bytes.with(at, byte ^ 1))).toThrow('damaged');
    if (at > 0) expect(open(bytes.subarray(0, at))).toThrow('damaged');
  }
});

test('a value of another key is refused by its key id, and also with a forged one', () => {
  const [, theirId, body] = others.seal('x').split('.');
  const [, ourId] = secrets.seal('x').split('.');
  expect(() => secrets.open(`v1.${theirId}.${body}`)).toThrow(`sealed with key ${theirId}, not with ${ourId}`);
  expect(() => secrets.open(`v1.${ourId}.${body}`)).toThrow('damaged');
});

test('plain text is refused without being repeated', () => {
  expect(() => secrets.open('hunter2')).toThrow(/^The value is not a sealed secret\.$/);
});

test('a derived key depends on the key and the purpose alone', () => {
  expect(secrets.deriveKey('sessions')).toEqual(new Secrets(Buffer.alloc(32, 1)).deriveKey('sessions'));
  expect(secrets.deriveKey('sessions')).not.toEqual(secrets.deriveKey('tokens'));
  expect(secrets.deriveKey('sessions')).not.toEqual(others.deriveKey('sessions'));
});
