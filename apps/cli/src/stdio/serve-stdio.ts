import { errorOf, LineReader, requestText, responseText, RpcCode, RpcError, type JsonText } from '@toolway/protocol';
import { CommandError, EXIT } from '../failure.ts';
import { Refusal, refusalOf } from '../hub/refusal.ts';
import { readText } from '../hub/send.ts';
import { Bridge } from './bridge.ts';
import { Route, type StdioOptions } from './route.ts';

/** The most that `limits.requestBytes` can be. */
const MAX_LINE_BYTES = 256 * 2 ** 20;
const ANSWER_MS = 30_000;
const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;

/** Clients show why a command ended more plainly than they show an error to `initialize`. */
async function checkRoute(route: Route): Promise<void> {
  const ping = { method: 'POST', body: requestText('0', 'ping', '{}'), headers: { 'x-mcp-session-mode': 'stateless' } };
  const response = await route.send({ ...ping, signal: AbortSignal.timeout(ANSWER_MS) }, 0);
  const text = await readText(response);
  if (response.status === 200) return;
  const refusal = refusalOf(response, text, route.label);
  if (!(refusal instanceof Refusal && refusal.code === 'key_required')) throw refusal;
  const remedy = "Give it in TOOLWAY_KEY; `toolway keys add` makes one on the hub's machine.";
  throw new CommandError(`The hub needs an MCP key. ${remedy}`, EXIT.refused);
}

/** Resolves once it has been written, so that a client that reads slowly slows the hub's stream. */
const emit = (message: JsonText): Promise<void> =>
  new Promise((resolve) => process.stdout.write(`${message}\n`, () => resolve()));

async function readInput(bridge: Bridge): Promise<void> {
  const tooLong = errorOf(new RpcError(RpcCode.InvalidRequest, `A message is over ${MAX_LINE_BYTES} bytes.`));
  const lines = new LineReader(MAX_LINE_BYTES, {
    onLine: (line) => line.trim() && bridge.receive(line.trim()),
    onOverflow: () => void emit(responseText('null', tooLong)),
  });
  for await (const chunk of process.stdin) lines.push(chunk as Buffer);
  lines.flush();
  await bridge.drain();
}

/** Serves an endpoint on stdin and stdout, until the input ends or the client has gone. */
export async function serveStdio(options: StdioOptions, endpoint: string | undefined): Promise<void> {
  const route = new Route(options, endpoint);
  await checkRoute(route);
  const bridge = new Bridge(route, emit);
  const interrupted = new Promise((resolve) => {
    for (const name of SIGNALS) process.once(name, resolve);
    process.stdout.once('error', resolve);
  });
  // Input that cannot be read has ended.
  await Promise.race([readInput(bridge).catch(() => undefined), interrupted]);
  await bridge.close();
  process.stdin.destroy();
}
