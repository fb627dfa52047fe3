import type { ChildProcessWithoutNullStreams } from 'node:child_process';
import { isModern, LineReader, RpcCode, RpcError, type JsonText } from '@toolway/protocol';
import { afterReading, EXIT_CODE_MS, onEnded, readLog, readPaced } from './child-watch.ts';
import { exitFailure, launchFailure } from './launch-failure.ts';
import { oversizeHandlers } from './oversized.ts';
import type { Command, Launched, ProcessLauncher } from './process-launcher.ts';
import { INITIALIZED, type Transport, type TransportHost } from './transport.ts';
import type { Handshake } from './upstream.ts';

const MAX_UNWRITTEN = 32 * 2 ** 20;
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
      throw launchFailure(error, this.command);
    }
    const { child } = this.launched;
    child.on('error', (error) => this.host.lose(launchFailure(error, this.command)));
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
    // The requests among these have been failed, so they must not run.
    this.unwritten = '';
    await this.launched?.stop();
  }

  private readonly write = (): void => {
    if (this.unwritten !== '') this.launched?.child.stdin.write(this.unwritten);
    this.unwritten = '';
  };

  private watch(child: ChildProcessWithoutNullStreams): void {
    const { host } = this;
    const messages = new LineReader(host.maxMessageBytes, {
      onLine: (line) => host.receive(line.replace(LEADING_DEBRIS, '')),
      ...oversizeHandlers(host, LEADING_DEBRIS),
    });
    readPaced(child, child.stdout, (chunk) => {
      const before = host.linesLogged();
      messages.push(chunk);
      return host.linesLogged() - before;
    });
    const log = readLog(child, child.stderr, (line) => host.stderr(line));

    const end = (): void => {
      messages.flush();
      log.flush();
      host.lose(exitFailure(child));
    };
    onEnded(child, end);
    child.stdout.on('end', afterReading(EXIT_CODE_MS, end));
    for (const pipe of [child.stdin, child.stdout, child.stderr]) pipe.on('error', afterReading(EXIT_CODE_MS, end));
  }
}
