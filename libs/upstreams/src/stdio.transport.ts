import type { ChildProcessWithoutNullStreams } from 'node:child_process';
import { isModern, LineReader, RpcCode, RpcError, type JsonText } from '@toolway/protocol';
import { describeLaunchFailure } from './launch-failure.ts';
import { reportOversized } from './oversized.ts';
import type { Command, Launched, ProcessLauncher } from './process-launcher.ts';
import { INITIALIZED, type Transport, type TransportHost } from './transport.ts';
import type { Handshake } from './upstream.ts';

const MAX_UNWRITTEN = 32 * 2 ** 20;
const MAX_STDERR_LINE_BYTES = 16_384;
/** How long a dead child's last output is waited for; a grandchild may hold the pipes open for ever. */
const LAST_OUTPUT_MS = 50;
/** Pipes close just before a process ends, and its exit code is the better cause. */
const EXIT_CODE_MS = 500;
/** A byte order mark, or the colour code that ends a banner after its newline, lands in front of the next message. */
// eslint-disable-next-line no-control-regex
const LEADING_DEBRIS = /^(?:\uFEFF|\x1b\[[\d;?]{0,32}[A-Za-z]){1,32}/;

export class StdioTransport implements Transport {
  private launched: Launched | undefined;
  private unwritten = '';

  constructor(
    private readonly host: TransportHost,
    private readonly launcher: ProcessLauncher,
    private readonly command: Command,
  ) {}

  get pid(): number | undefined {
    return this.launched?.child.pid;
  }

  async connect(): Promise<Handshake> {
    try {
      this.launched = this.launcher.launch(this.command);
    } catch (error) {
      throw new Error(describeLaunchFailure(error, this.command), { cause: error });
    }
    const { child } = this.launched;
    child.on('error', (error) => this.host.lose(describeLaunchFailure(error, this.command)));
    // A child that did not start may have no pipes. Its `error` event follows, and ends the connection.
    if (child.pid !== undefined) this.watch(child);
    const handshake = await this.host.greet();
    if (!isModern(handshake.revision)) this.send(INITIALIZED);
    return handshake;
  }

  send(text: JsonText, requestId?: number): void {
    const child = this.launched?.child;
    if (child?.pid === undefined) return;
    if (child.stdin.writableLength + this.unwritten.length > MAX_UNWRITTEN) {
      const message = 'The server is not reading its input, so the request was not sent.';
      if (requestId !== undefined) this.host.fail(requestId, new RpcError(RpcCode.ServerUnavailable, message));
      return;
    }
    if (this.unwritten === '') setImmediate(this.write);
    this.unwritten += `${text}\n`;
  }

  async close(): Promise<void> {
    if (this.launched?.child.pid === undefined) return;
    const { stdin, stdout, stderr } = this.launched.child;
    // The requests among these have been failed, so they must not run.
    this.unwritten = '';
    try {
      await this.launched.stop();
    } finally {
      for (const pipe of [stdin, stdout, stderr]) pipe.destroy();
    }
  }

  private readonly write = (): void => {
    if (this.unwritten !== '') this.launched?.child.stdin.write(this.unwritten);
    this.unwritten = '';
  };

  private watch(child: ChildProcessWithoutNullStreams): void {
    const { host } = this;
    const messages = new LineReader(host.maxMessageBytes, {
      onLine: (line) => host.receive(line.replace(LEADING_DEBRIS, '')),
      onOverflow: (head, tail) => reportOversized(host, head.replace(LEADING_DEBRIS, ''), tail),
    });
    const log = new LineReader(MAX_STDERR_LINE_BYTES, {
      onLine: (line) => host.stderr(line),
      // The last word may be the start of a secret, which no mask would know.
      onOverflow: (head) => host.stderr(`${head.replace(/\S*$/, '')}… (a long line was left out)`),
    });
    child.stdout.on('data', (chunk: Buffer) => messages.push(chunk));
    child.stderr.on('data', (chunk: Buffer) => log.push(chunk));

    const end = (): void => {
      messages.flush();
      log.flush();
      if (child.signalCode) host.lose(`The process was ended by ${child.signalCode}.`);
      else if (child.exitCode !== null) host.lose(`The process exited with code ${child.exitCode}.`);
      else host.lose('The process closed its standard input or output.');
    };
    // Timers run before I/O, so after a busy spell the immediate lets what has arrived be read first.
    const endAfter = (ms: number) => (): void => void setTimeout(() => setImmediate(end), ms).unref();
    child.on('close', end).on('exit', endAfter(LAST_OUTPUT_MS));
    child.stdout.on('end', endAfter(EXIT_CODE_MS));
    for (const pipe of [child.stdin, child.stdout, child.stderr]) pipe.on('error', endAfter(EXIT_CODE_MS));
  }
}
