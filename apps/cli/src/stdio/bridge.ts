import { setTimeout as sleep } from 'node:timers/promises';
import {
  errorOf,
  HUB_CLIENT_NAME,
  isJsonObject,
  membersOf,
  Meta,
  oneLine,
  parseMessage,
  requestText,
  responseText,
  RpcCode,
  RpcError,
  toJsonText,
  type JsonText,
  type Message,
  type Request,
} from '@toolway/protocol';
import pLimit from 'p-limit';
import { CommandError } from '../failure.ts';
import { Refusal } from '../hub/refusal.ts';
import { tell } from '../output/terminal.ts';
import { lastOf, post } from './exchange.ts';
import { LegacySession } from './legacy-session.ts';
import { ModernHeaders, ownRevision } from './modern-headers.ts';
import type { Route } from './route.ts';

const MAX_PAGES = 1000;
const MAX_UNDER_WAY = 100;
const MAX_WAITING = 10_000;
/** A cancellation has a connection of its own and may overtake its request, so it is repeated after these pauses. */
const CANCEL_AGAIN_MS = [100, 500, 2000];

type Messages = AsyncIterable<JsonText> | JsonText[];

/** A request of the client that is still owed an answer. */
interface Owed {
  /** In the modern era, closing the HTTP request is how it is cancelled. */
  readonly closer?: AbortController;
  /** It lasts until the client leaves. */
  readonly isSubscription?: boolean;
}

function errorFor(error: unknown): RpcError {
  if (error instanceof Refusal) return new RpcError(RpcCode.Refused, error.message, { code: error.code });
  const message =
    error instanceof CommandError
      ? error.message
      : 'The connection to the hub ended before its answer. The request may have run.';
  return new RpcError(RpcCode.ServerUnavailable, message);
}

function isFromHub({ method, params: { value } }: Request): boolean {
  const client = method === 'initialize' ? value.clientInfo : isJsonObject(value._meta) && value._meta[Meta.clientInfo];
  return isJsonObject(client) && client.name === HUB_CLIENT_NAME;
}

/** Carries messages between a client on stdio and an endpoint, as source text. Every request gets one answer. */
export class Bridge {
  private readonly lifetime = new AbortController();
  private readonly session: LegacySession;
  private readonly modernHeaders = new ModernHeaders();
  private readonly owed = new Map<JsonText, Owed>();
  private readonly running = new Set<Promise<void>>();
  /** What later messages wait for: `initialize`, and notifications and responses, whose order counts. */
  private turn: Promise<void> = Promise.resolve();
  private readonly slots = pLimit(MAX_UNDER_WAY);
  /** The ids of the requests that have left and whose exchange has not ended. */
  private readonly underWay = new Set<JsonText>();
  private isModern = false;

  constructor(
    private readonly route: Route,
    private readonly emit: (message: JsonText) => Promise<void>,
  ) {
    this.session = new LegacySession(route, emit, this.lifetime.signal);
  }

  receive(line: string): void {
    const parsed = parseMessage(line);
    const message = Array.isArray(parsed) ? undefined : parsed;
    if (message?.kind === 'invalid') {
      this.track(this.emit(responseText(message.id, errorOf(message.error))));
      return;
    }
    if (message?.kind === 'notification' && message.method === 'notifications/cancelled') {
      const id = membersOf(message.params.text).get('requestId') ?? '';
      const closer = this.owed.get(id)?.closer;
      this.owed.delete(id);
      closer?.abort();
      if (closer) return;
      this.track(this.cancelAgain(id, oneLine(line), message));
    }
    const requests = [parsed].flat().filter((one) => one.kind === 'request');
    if (requests.length > 0 && this.slots.pendingCount >= MAX_WAITING) {
      const refusal = errorOf(new RpcError(RpcCode.Limited, `${MAX_WAITING} requests are waiting already.`));
      for (const { id } of requests) this.track(this.emit(responseText(id, refusal)));
      return;
    }
    for (const request of requests) {
      if (isFromHub(request)) this.route.speakForHub();
      const isSubscription = request.method === 'subscriptions/listen';
      this.owed.set(request.id, ownRevision(request) ? { closer: new AbortController(), isSubscription } : {});
    }
    const { turn } = this;
    const carry = () => turn.then(() => this.carry(oneLine(line), message, requests));
    // An answer or a cancellation may be what frees a slot, and a subscription would never give its own back.
    const work = requests.some(({ method }) => method !== 'subscriptions/listen') ? this.slots(carry) : carry();
    if (requests.length === 0 || requests[0]?.method === 'initialize') this.turn = work;
    this.track(work);
  }

  /** Resolves when what was asked has been answered, as a client that pipes requests in expects. */
  async drain(): Promise<void> {
    for (const [id, { closer, isSubscription }] of this.owed) {
      if (isSubscription && this.owed.delete(id)) closer?.abort();
    }
    await Promise.all(this.running);
  }

  async close(): Promise<void> {
    this.owed.clear();
    this.lifetime.abort();
    await this.session.end();
  }

  private track(work: Promise<void>): void {
    this.running.add(work);
    void work.then(() => this.running.delete(work));
  }

  private async cancelAgain(id: JsonText, text: JsonText, cancellation: Message): Promise<void> {
    for (const pauseMs of CANCEL_AGAIN_MS) {
      await sleep(pauseMs, undefined, { signal: this.lifetime.signal }).catch(() => undefined);
      if (!this.underWay.has(id) || this.lifetime.signal.aborted) return;
      await this.carry(text, cancellation, []);
    }
  }

  private async carry(text: JsonText, message: Message | undefined, requests: Request[]): Promise<void> {
    if (requests.length > 0 && !requests.some(({ id }) => this.owed.has(id))) return;
    for (const { id } of requests) this.underWay.add(id);
    let failure: unknown;
    try {
      for await (const incoming of await this.send(text, message)) {
        for (const one of [parseMessage(incoming)].flat()) {
          if (one.kind === 'invalid') throw new CommandError(`What answers at ${this.route.label} is no MCP endpoint.`);
          if (one.kind === 'result' && this.isModern && requests[0]?.method === 'tools/list')
            this.modernHeaders.learn(one.value);
          if (one.kind === 'result' || one.kind === 'error') this.owed.delete(one.id);
        }
        await this.emit(incoming);
      }
    } catch (error) {
      failure = error;
    }
    if (failure && requests.length === 0 && !this.lifetime.signal.aborted) tell(errorFor(failure).message);
    for (const { id } of requests) {
      this.underWay.delete(id);
      if (this.owed.delete(id)) await this.emit(responseText(id, errorOf(errorFor(failure))));
    }
  }

  private async send(text: JsonText, message: Message | undefined): Promise<Messages> {
    const { signal } = this.lifetime;
    if (message?.kind === 'request' || message?.kind === 'notification') {
      const revision = ownRevision(message);
      if (revision && message.kind === 'request') return this.sendModern(text, message, revision);
      if (revision) return (await post(this.route, text, this.modernHeaders.of(message, revision), signal)).messages;
    }
    if (message?.kind === 'request') {
      if (message.method === 'initialize') return [(await this.session.open(text)) ?? []].flat();
      this.session.note(message);
    }
    return (await this.session.post(text, signal)).messages;
  }

  private async sendModern(text: JsonText, request: Request, revision: string): Promise<Messages> {
    this.isModern = true;
    const closer = this.owed.get(request.id)?.closer;
    if (!closer) return [];
    const signal = AbortSignal.any([closer.signal, this.lifetime.signal]);
    const attempt = async (): Promise<Messages> =>
      (await post(this.route, text, this.modernHeaders.of(request, revision), signal)).messages;

    const messages = await attempt();
    const refusal = Array.isArray(messages) ? parseMessage(messages[0] ?? '') : [];
    const isMismatch =
      !Array.isArray(refusal) && refusal.kind === 'error' && refusal.value.code === RpcCode.HeaderMismatch;
    if (!isMismatch || request.method !== 'tools/call') return messages;
    // The tool has not run. Its schema is new, or the client never listed it.
    await this.readTools(request, revision, signal);
    return attempt();
  }

  private async readTools({ id, params }: Request, revision: string, signal: AbortSignal): Promise<void> {
    const headers = { 'mcp-protocol-version': revision, 'mcp-method': 'tools/list' };
    let cursor: unknown;
    for (let page = 0; page === 0 || (cursor != null && page < MAX_PAGES); page++) {
      const asking = requestText(id, 'tools/list', toJsonText({ _meta: params.value._meta, cursor }));
      const answer = parseMessage((await lastOf((await post(this.route, asking, headers, signal)).messages)) ?? '');
      if (Array.isArray(answer) || answer.kind !== 'result') return;
      this.modernHeaders.learn(answer.value);
      cursor = answer.value.nextCursor;
    }
  }
}
