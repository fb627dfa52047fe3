import { closeSync, mkdtempSync, openSync, readdirSync, readFileSync, rmSync, writeSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { logFileIn, rotateIfFull } from './log-file.ts';

test('a full log moves aside under its writer, and the oldest goes', () => {
  const folder = mkdtempSync(join(tmpdir(), 'toolway-'));
  const writer = openSync(logFileIn(folder), 'a');
  try {
    for (const letter of 'abcdefghijklm') {
      writeSync(writer, letter);
      rotateIfFull(logFileIn(folder), 2);
    }
    const contents = readdirSync(folder).map((name) => readFileSync(join(folder, name), 'utf8'));
    expect(contents).toEqual(['m', 'kl', 'ij', 'gh', 'ef']);
  } finally {
    closeSync(writer);
    rmSync(folder, { recursive: true });
  }
});
