import { spawn } from 'node:child_process';
import { createInterface } from 'node:readline';

/** Calls a stdio server with no gateway between, for the time that a call takes anyway. */
export class DirectClient {
  private readonly child;
  private readonly waiting = new Map<number, (text: string | undefined) => void>();
  private serial = 0;

  constructor(args: string[]) {
    this.child = spawn(process.execPath, args, { stdio: ['pipe', 'pipe', 'inherit'] });
    createInterface(this.child.stdout).on('line', (line) => {
      const { id, result } = JSON.parse(line) as { id: number; result: { content: { text: string }[] } };
      this.waiting.get(id)?.(result.content[0]?.text);
      this.waiting.delete(id);
    });
  }

  call(name: string, args: object): Promise<string | undefined> {
    const message = { jsonrpc: '2.0', id: ++this.serial, method: 'tools/call', params: { name, arguments: args } };
    this.child.stdin.write(`${JSON.stringify(message)}\n`);
    return new Promise((resolve) => this.waiting.set(message.id, resolve));
  }

  close(): void {
    this.child.kill();
  }
}
