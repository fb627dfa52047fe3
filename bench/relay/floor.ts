// The least that a gateway can do: HTTP in, stdio out, ids exchanged. No key, session, check, timeout or log.
import { spawn } from 'node:child_process';
import { createServer, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';

interface Envelope {
  id?: unknown;
}

const child = spawn(process.execPath, process.argv.slice(2), { stdio: ['pipe', 'pipe', 'inherit'] });
const waiting = new Map<unknown, { id: unknown; response: ServerResponse }>();
let serial = 0;
let unsent = '';
let unfinished = '';

function forward(message: Envelope, response: ServerResponse): void {
  waiting.set(++serial, { id: message.id, response });
  message.id = serial;
  if (!unsent) {
    setImmediate(() => {
      child.stdin.write(unsent);
      unsent = '';
    });
  }
  unsent += `${JSON.stringify(message)}\n`;
}

child.stdout.setEncoding('utf8').on('data', (chunk: string) => {
  const lines = (unfinished + chunk).split('\n');
  unfinished = lines.pop() ?? '';
  for (const line of lines) {
    const answer = JSON.parse(line) as Envelope;
    const asker = waiting.get(answer.id);
    waiting.delete(answer.id);
    answer.id = asker?.id;
    asker?.response.setHeader('content-type', 'application/json').end(JSON.stringify(answer));
  }
});

const server = createServer((request, response) => {
  let body = '';
  request.setEncoding('utf8').on('data', (chunk: string) => (body += chunk));
  request.on('end', () => forward(JSON.parse(body) as Envelope, response));
});
server.listen(0, '127.0.0.1', () => {
  console.log(`running at http://127.0.0.1:${(server.address() as AddressInfo).port}`);
});
