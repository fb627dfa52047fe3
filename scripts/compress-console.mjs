// Writes a Brotli and a gzip copy beside each of the console's text files, so that the hub compresses nothing.
import { readdir, readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { brotliCompress, gzip } from 'node:zlib';

const FOLDER = 'admin-ui/dist';

/** @param {string} path */
async function compress(path) {
  const content = await readFile(path);
  await writeFile(`${path}.br`, await promisify(brotliCompress)(content));
  await writeFile(`${path}.gz`, await promisify(gzip)(content, { level: 9 }));
}

const names = await readdir(FOLDER, { recursive: true });
await Promise.all(
  names.filter((name) => /\.(js|css|svg|json)$/.test(name)).map((name) => compress(join(FOLDER, name))),
);
