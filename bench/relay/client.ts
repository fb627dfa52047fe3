import { once } from 'node:events';
import { connect, type Socket } from 'node:net';
import type { Gateway } from './gateways.ts';

type Address = Pick<Gateway, 'url' | 'isModern'>;

interface Answer {
  head: string;
  body: string;
}

const clientInfo = { name: 'bench', version: '1' };
const MODERN_META = {
  'io.modelcontextprotocol/protocolVersion': '2026-07-28',
  'io.modelcontextprotocol/clientInfo': clientInfo,
  'io.modelcontextprotocol/clientCapabilities': { elicitation: {} },
};

/** One MCP client on one connection. It writes HTTP by hand, so that it costs less than what it measures. */
export class Client {
  private readonly socket: Socket;
  private readonly gateway: Address;
  private stream: Socket | undefined;
  private headers = '';
  private serial = 0;
  private chunks: string[] = [];
  private head: string | undefined;
  private missing = 0;
  private pending: { resolve(answer: Answer): void; reject(error: Error): void } | undefined;

  constructor(gateway: Address) {
    this.gateway = gateway;
    this.socket = connect({ host: gateway.url.hostname, port: Number(gateway.url.port), noDelay: true });
    this.socket.setEncoding('latin1').on('data', (chunk: string) => this.read(chunk));
    this.socket.on('error', (error) => this.pending?.reject(error));
    this.socket.on('close', () => this.pending?.reject(new Error('The connection closed.')));
  }

  /** Opens a session, and leaves any earlier one idle. */
  async initialize(key: string): Promise<this> {
    this.headers = `authorization: Bearer ${key}\r\n`;
    if (this.gateway.isModern) {
      this.headers += 'mcp-protocol-version: 2026-07-28\r\nmcp-method: tools/call\r\n';
      return this;
    }
    const { head } = await this.post('initialize', { protocolVersion: '2025-11-25', capabilities: {}, clientInfo });
    this.headers += `mcp-protocol-version: 2025-11-25\r\n${/^mcp-session-id: .*\r\n/im.exec(head)?.[0] ?? ''}`;
    return this;
  }

  async call(name: string, args: object): Promise<string | undefined> {
    const { body } = await (this.gateway.isModern
      ? this.post('tools/call', { name, arguments: args, _meta: MODERN_META }, `mcp-name: ${name}\r\n`)
      : this.post('tools/call', { name, arguments: args }));
    const { id, result } = JSON.parse(body) as { id: number; result?: { content: { text: string }[] } };
    if (id !== this.serial || !result) throw new Error(`A wrong answer: ${body.slice(0, 200)}`);
    return result.content[0]?.text;
  }

  /** The answer as it came, since parsing it would cost more than sending it. */
  async listTools(): Promise<string> {
    return (await this.post('tools/list', {})).body;
  }

  /** Holds the session's own stream open on a second connection, as the SDKs' clients do. */
  async listen(): Promise<this> {
    const { hostname, port, host } = this.gateway.url;
    this.stream = connect({ host: hostname, port: Number(port) }).setEncoding('latin1');
    this.stream.write(`GET /mcp HTTP/1.1\r\nhost: ${host}\r\naccept: text/event-stream\r\n${this.headers}\r\n`);
    const [head] = (await once(this.stream, 'data')) as [string];
    if (!head.startsWith('HTTP/1.1 200')) throw new Error(head);
    return this;
  }

  close(): void {
    this.stream?.destroy();
    this.socket.destroy();
  }

  private post(method: string, params: object, headers = ''): Promise<Answer> {
    const body = JSON.stringify({ jsonrpc: '2.0', id: ++this.serial, method, params });
    this.socket.write(
      `POST /mcp HTTP/1.1\r\nhost: ${this.gateway.url.host}\r\ncontent-type: application/json\r\n` +
        `accept: application/json, text/event-stream\r\n${this.headers}${headers}content-length: ${body.length}\r\n\r\n${body}`,
    );
    return new Promise((resolve, reject) => (this.pending = { resolve, reject }));
  }

  private read(chunk: string): void {
    if (this.head === undefined) {
      const end = chunk.indexOf('\r\n\r\n') + 2;
      this.head = chunk.slice(0, end);
      this.missing = Number(/^content-length: (\d+)/im.exec(this.head)?.[1]);
      if (!this.head.startsWith('HTTP/1.1 200') || !this.missing) return this.pending?.reject(new Error(chunk));
      chunk = chunk.slice(end + 2);
    }
    this.chunks.push(chunk);
    this.missing -= chunk.length;
    if (this.missing > 0) return;
    this.pending?.resolve({ head: this.head, body: this.chunks.join('') });
    this.head = undefined;
    this.chunks = [];
  }
}
