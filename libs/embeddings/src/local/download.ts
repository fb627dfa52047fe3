import { createHash } from 'node:crypto';
import { createReadStream, createWriteStream, existsSync } from 'node:fs';
import { mkdir, rename, rm, stat } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import type { Opening } from '../open-provider.ts';
import { makeOnce } from './download-lock.ts';
import { CONFIG, NO_WEIGHTS, SETTINGS_FILES, TOKENIZER, weightFiles } from './model-files.ts';
import { readConfig } from './model-folder.ts';
import { ModelHub, type HubFile } from './model-hub.ts';

interface Source {
  name: string;
  hub: ModelHub;
  listing: readonly HubFile[];
}

/** Fetches the files that running a model needs. The folder gets its name only when it is whole. */
export async function downloadModel(name: string, folder: string, opening: Opening): Promise<void> {
  const hub = new ModelHub(name, opening);
  const listing = await hub.list();
  await makeOnce(folder, opening.signal, () => fetchModel({ name, hub, listing }, folder, opening));
}

async function fetchModel({ name, hub, listing }: Source, folder: string, opening: Opening): Promise<void> {
  const draft = `${folder}.new`;
  const listed = new Map(listing.map((file) => [file.path, file]));
  const among = (paths: readonly string[]): HubFile[] => paths.flatMap((path) => listed.get(path) ?? []);

  const [config, tokenizer] = among([CONFIG, TOKENIZER]);
  if (!config || !tokenizer) throw new Error(`${name} lacks ${CONFIG} or ${TOKENIZER}`);
  await fetchFile(hub, config, draft, () => undefined);
  const [weights] = among(weightFiles(readConfig(draft)));
  if (!weights) throw new Error(NO_WEIGHTS);

  const files = [...among(Object.values(SETTINGS_FILES)), tokenizer, weights];
  const total = files.reduce((sum, { size }) => sum + size, 0);
  let done = 0;
  for (const file of files) {
    await fetchFile(hub, file, draft, (bytes) => opening.onDownload(done + bytes, total));
    done += file.size;
  }
  await rename(draft, folder);
}

/** Goes on from what an earlier attempt left of the same version of the file. */
async function fetchFile(hub: ModelHub, file: HubFile, folder: string, onBytes: (bytes: number) => void) {
  const path = join(folder, file.path);
  if (existsSync(path) && (await isWhole(path, file))) return;
  const part = `${path}.${file.oid}.part`;
  await mkdir(dirname(path), { recursive: true });

  const held = existsSync(part) ? (await stat(part)).size : 0;
  const { start, chunks } = await hub.read(file, held < file.size ? held : 0);
  let bytes = start;
  await pipeline(
    async function* () {
      for await (const chunk of chunks) {
        if ((bytes += chunk.length) > file.size) throw new Error(`${file.path} is longer than the hub says`);
        onBytes(bytes);
        yield chunk;
      }
    },
    createWriteStream(part, { flags: start > 0 ? 'a' : 'w', flush: true }),
  );
  if (!(await isWhole(part, file))) {
    await rm(part);
    throw new Error(`${file.path} arrived damaged`);
  }
  await rename(part, path);
}

async function isWhole(path: string, { size, lfs }: HubFile): Promise<boolean> {
  if ((await stat(path)).size !== size) return false;
  if (!lfs) return true;
  const hash = createHash('sha256');
  await pipeline(createReadStream(path), hash);
  return hash.digest('hex') === lfs.oid;
}
