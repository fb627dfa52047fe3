import { fsyncSync } from 'node:fs';
import { parentPort, workerData, type MessagePort } from 'node:worker_threads';
import { PGlite } from '@electric-sql/pglite';
import { vector } from '@electric-sql/pglite-pgvector';
import { NodeFS } from '@electric-sql/pglite/nodefs';
import { joinForTransfer } from './transfer.ts';

/** `bytes` are whole messages of the PostgreSQL wire protocol. Sessions are numbered upwards. */
export type ToEngine =
  { type: 'data'; session: number; bytes: Uint8Array } | { type: 'disconnect'; session: number } | { type: 'stop' };
export type FromEngine =
  { type: 'ready' } | { type: 'data'; session: number; bytes: Uint8Array } | { type: 'failed'; reason: string };

/** The parts of PGlite's Emscripten module that its types leave out. */
interface Internals {
  FS: { isDir(mode: number): boolean };
  NODEFS: {
    stream_ops: { fsync?: (stream: { nfd: number; node: { mode: number } }) => number };
    tryFSOperation(operation: () => void): void;
  };
  _PostgresMainLoopOnce: () => void;
}

/** The exit status by which PGlite unwinds after an ordinary SQL error. */
const SQL_ERROR_STATUS = 100;

const port = parentPort as MessagePort;
const send = (message: FromEngine, transfer?: ArrayBuffer[]) => port.postMessage(message, transfer);
let lastComplaint: string | undefined;

function fail(error: unknown): never {
  send({ type: 'failed', reason: lastComplaint ?? (error as { message?: string }).message ?? 'unknown cause' });
  process.exit(1);
}

/** Emscripten's file system for Node has no fsync, and reports success without it. */
class DurableFS extends NodeFS {
  override async init(...[pglite, options]: Parameters<NodeFS['init']>) {
    const addFsync = (module: unknown) => {
      const { FS, NODEFS } = module as Internals;
      NODEFS.stream_ops.fsync = ({ nfd, node }) => {
        if (process.platform !== 'win32' || !FS.isDir(node.mode)) NODEFS.tryFSOperation(() => fsyncSync(nfd));
        return 0;
      };
    };
    return super.init(pglite, { ...options, preRun: [...(options.preRun ?? []), addFsync] });
  }
}

const SETTINGS = [
  'fsync=on',
  // Emscripten's fdatasync does nothing.
  'wal_sync_method=fsync',
  'max_wal_size=256MB',
  'min_wal_size=32MB',
  // ANALYZE samples 6,000 rows. The default of 30,000 would hold the one connection for much longer.
  'default_statistics_target=20',
];

const database = await PGlite.create({
  fs: new DurableFS(workerData as string),
  extensions: { vector },
  startParams: [
    ...PGlite.defaultStartParams.filter((parameter) => parameter !== '-F'),
    ...SETTINGS.flatMap((setting) => ['-c', setting]),
  ],
  onStderr: (line) => {
    lastComplaint = /\b(?:FATAL|PANIC): +(.*)/.exec(line)?.[1] ?? lastComplaint;
    return false;
  },
}).catch(fail);

// PGlite swallows a fatal error or a trap and carries on, which leaves the caller waiting for ever.
const internals = database.Module as unknown as Internals;
const step = internals._PostgresMainLoopOnce;
internals._PostgresMainLoopOnce = () => {
  try {
    step();
  } catch (error) {
    if ((error as { status?: number }).status !== SQL_ERROR_STATUS) fail(error);
    throw error;
  }
};

let current: number | undefined;

async function endSession(): Promise<void> {
  if (current === undefined) return;
  current = undefined;
  await database.exec('ROLLBACK');
  await database.exec('DISCARD ALL');
}

async function execute(session: number, request: Uint8Array): Promise<void> {
  if (session !== current) await endSession();
  current = session;
  // Each chunk is a view of the engine's memory, valid only during the callback.
  const chunks: Uint8Array[] = [];
  await database.execProtocolRawStream(request, { syncToFs: false, onRawData: (chunk) => chunks.push(chunk.slice()) });
  const bytes = joinForTransfer(chunks);
  if (bytes.length > 0) send({ type: 'data', session, bytes }, [bytes.buffer]);
}

async function handle(message: ToEngine): Promise<void> {
  if (message.type === 'data') return execute(message.session, message.bytes);
  if (message.type === 'disconnect') return message.session === current ? endSession() : undefined;
  await endSession();
  await database.close();
  process.exit(0);
}

let turn = Promise.resolve();
port.on('message', (message: ToEngine) => {
  turn = turn.then(() => handle(message)).catch(fail);
});
send({ type: 'ready' });
