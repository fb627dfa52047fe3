import { randomBytes } from 'node:crypto';
import { Readable } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import { gunzipSync, gzipSync } from 'node:zlib';
import { ARCHIVE_VERSION, MAGIC } from './format.ts';
import { readArchive } from './read-archive.ts';
import { writeArchive } from './write-archive.ts';

const HEADER = {
  format: MAGIC,
  version: ARCHIVE_VERSION,
  release: '1.2.3',
  createdAt: '2026-01-01T00:00:00.000Z',
  source: 'a test',
  keyCheck: 'ab'.repeat(32),
  migrations: [],
  sequences: {},
};
const NOTES = { table: 'notes', columns: ['id', 'text'] };
const ROWS = [
  ['1', 'two\nlines, \u2028 and 汉字 🙂'],
  ['2', null],
  ['3', ''],
];

const archiveOf = (...entries) => buffer(writeArchive(Readable.from([entries])));
const edited = (archive, edit) => gzipSync(edit(gunzipSync(archive).toString()));

async function rowsIn(...chunks) {
  const found = [];
  await readArchive(Readable.from(chunks), async (_heading, rows) => void found.push(...rows));
  return found;
}

test('rows come back as they were written, however the bytes are split', async () => {
  const archive = await archiveOf(HEADER, NOTES, ...ROWS);
  expect(await rowsIn(...Array.from(archive, (byte) => Buffer.of(byte)))).toEqual(ROWS);
});

test('large rows come back whole, and in several batches', async () => {
  const rows = ['1', '2', '3'].map((id) => [id, randomBytes(2 ** 19).toString('hex')]);
  const batches = [];
  await readArchive(Readable.from([await archiveOf(HEADER, NOTES, ...rows)]), async (_, some) => batches.push(some));
  expect(batches).toEqual(rows.map((row) => [row]));
});

test('an archive that is cut at any byte is refused', async () => {
  const archive = await archiveOf(HEADER, NOTES, ...ROWS);
  for (let length = 0; length < archive.length; length++) {
    await expect(rowsIn(archive.subarray(0, length))).rejects.toThrow('The archive is cut short');
  }
});

test('no changed byte yields other rows', async () => {
  const archive = await archiveOf(HEADER, NOTES, ...ROWS);
  const refusal = expect.stringMatching(/^(The archive|This is not an archive)/);
  // Bytes 4 to 9 of gzip are a time and a platform, which say nothing of the content.
  for (const [at, byte] of [...archive.entries()].filter(([at]) => at < 4 || at > 9)) {
    const outcome = await rowsIn(Buffer.from(archive.with(at, byte ^ 2))).catch((error) => error.message);
    expect(outcome).toEqual(typeof outcome === 'string' ? refusal : ROWS);
  }
});

test.each([
  ['a changed value', (text) => text.replace('two', 'ten'), 'its checksum does not match'],
  ['a missing row', (text) => text.replace('["2",null]\n', ''), 'its checksum does not match'],
  ['a row of another width', (text) => text.replace('["2",null]', '["2"]'), 'a line is not valid'],
  ['no end', (text) => text.replace(/.*\n$/, ''), 'cut short'],
  ['a second archive after it', (text) => text + text, 'goes on after its end'],
  ['a later version', (text) => text.replace(/"version":\d+/, '"version":99'), 'newer release, Toolway 1.2.3'],
])('%s is noticed, though gzip is content', async (_, edit, message) => {
  await expect(rowsIn(edited(await archiveOf(HEADER, NOTES, ...ROWS), edit))).rejects.toThrow(message);
});

test.each([
  ['a config file', Buffer.from('{"mcpServers": {}}')],
  ['a compressed dump', gzipSync('-- PostgreSQL database dump\n')],
  ['an endless line', gzipSync(Buffer.alloc(2 ** 22))],
])('%s is not taken for an archive', async (_, bytes) => {
  await expect(rowsIn(bytes)).rejects.toThrow('This is not an archive');
});

test('a source that fails leaves no archive that seems whole, and its cause is passed on', async () => {
  async function* failing() {
    yield [HEADER, NOTES, ...ROWS];
    throw new Error('the database went away');
  }
  await expect(readArchive(writeArchive(failing()))).rejects.toThrow('the database went away');
});
