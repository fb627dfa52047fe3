import {
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  readlinkSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { hostname, tmpdir } from 'node:os';
import { basename, dirname, join } from 'node:path';

/** `sun_path` has 104 bytes on macOS, with its NUL. Node cuts a longer path short without a word. */
const MAX_SOCKET_PATH_BYTES = 103;
const SPARE_FOLDER = 'toolway-socket-';

/** Where one run of a hub listens. Each has its own, since replicas may share a data directory. */
export interface HubRecord {
  readonly file: string;
  readonly socket: string;
  readonly pid: number;
  /** Whether `pid` is a number of this machine, and not of another host or container that shares the folder. */
  readonly isHere: boolean;
}

const folderIn = (dataDir: string): string => join(dataDir, 'run');
const fits = (path: string): boolean => Buffer.byteLength(path) <= MAX_SOCKET_PATH_BYTES;

function thisHost(): string {
  try {
    return `${hostname()} ${readlinkSync('/proc/self/ns/pid')}`;
  } catch {
    return hostname();
  }
}

function socketPath(folder: string, id: string): string {
  // A pipe's name is global, so it must be one that no other user can guess and take first.
  if (process.platform === 'win32') return `\\\\.\\pipe\\toolway-${crypto.randomUUID()}`;
  const name = `${id}.sock`;
  if (fits(join(folder, name))) return join(folder, name);
  const spare = fits(join(tmpdir(), `${SPARE_FOLDER}XXXXXX`, name)) ? tmpdir() : '/tmp';
  return join(mkdtempSync(join(spare, SPARE_FOLDER)), name);
}

/** Chooses a place for this process's socket, in a folder that only its owner may enter. */
export function reserve(dataDir: string): HubRecord {
  const folder = folderIn(dataDir);
  const id = crypto.randomUUID().slice(0, 8);
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  return { file: join(folder, `${id}.json`), socket: socketPath(folder, id), pid: process.pid, isHere: true };
}

/** Call it once the socket listens: a record whose socket refuses is taken for a killed hub's. */
export function announce({ file, socket, pid }: HubRecord): void {
  writeFileSync(`${file}.new`, JSON.stringify({ socket, pid, host: thisHost() }), { mode: 0o600 });
  renameSync(`${file}.new`, file);
}

export function withdraw({ file, socket }: HubRecord): void {
  rmSync(file, { force: true });
  if (process.platform === 'win32') return;
  const isSpare = basename(dirname(socket)).startsWith(SPARE_FOLDER);
  rmSync(isSpare ? dirname(socket) : socket, { force: true, recursive: isSpare });
}

function readRecord(file: string): (HubRecord & { at: number })[] {
  try {
    const { socket, pid, host } = JSON.parse(readFileSync(file, 'utf8')) as Record<string, unknown>;
    if (typeof socket !== 'string' || typeof pid !== 'number') return [];
    const { uid, mtimeMs } = statSync(file);
    const folder = process.platform === 'win32' ? undefined : statSync(dirname(socket), { throwIfNoEntry: false });
    // After a reboot, another user may have made a temporary folder of the same name.
    if (folder && folder.uid !== uid) return [];
    return [{ file, socket, pid, isHere: host === thisHost(), at: mtimeMs }];
  } catch {
    return [];
  }
}

/** Oldest first. Those of hubs that were killed are among them. */
export function readRecords(dataDir: string): HubRecord[] {
  const folder = folderIn(dataDir);
  if (!statSync(folder, { throwIfNoEntry: false })) return [];
  return readdirSync(folder)
    .flatMap((name) => (name.endsWith('.json') ? readRecord(join(folder, name)) : []))
    .sort((a, b) => a.at - b.at);
}
