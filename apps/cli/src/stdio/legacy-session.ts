import { setTimeout as sleep } from 'node:timers/promises';
import { notificationText, requestText, type JsonText, type Request } from '@toolway/protocol';
import { CommandError } from '../failure.ts';
import { parsedOrNothing, Refusal } from '../hub/refusal.ts';
import { lastOf, messagesIn, post } from './exchange.ts';
import type { Route } from './route.ts';

const RECONNECT_MS = 1000;
const END_MS = 2000;
const OWN_ID = '"toolway-bridge"';

/** One session at the hub, with its own stream for what belongs to no request. */
interface Opened {
  readonly headers: Record<string, string>;
  readonly listening: AbortController;
}

/**
 * A legacy client's session. Its client takes it to last as long as the process, so one that the hub has forgotten is
 * opened anew, with the subscriptions and the log level that it had.
 */
export class LegacySession {
  private opened: Opened | undefined;
  private renewal: Promise<void> | undefined;
  private hello: JsonText | undefined;
  /** By what each one sets. */
  private readonly wishes = new Map<string, JsonText>();

  constructor(
    private readonly route: Route,
    private readonly emit: (message: JsonText) => Promise<void>,
    private readonly lifetime: AbortSignal,
  ) {}

  /** Sends `initialize`, and gives its answer. */
  async open(hello: JsonText): Promise<JsonText | undefined> {
    const stateful = { 'x-mcp-session-mode': 'stateful' };
    const response = await post(this.route, hello, stateful, this.lifetime);
    const answer = await lastOf(response.messages);
    const id = response.headers['mcp-session-id'];
    const revision = (parsedOrNothing(answer ?? '') as { result?: { protocolVersion?: string } } | undefined)?.result
      ?.protocolVersion;
    if (typeof id !== 'string' || !revision) return answer;

    await this.end();
    this.hello = hello;
    const headers = { ...stateful, 'mcp-session-id': id, 'mcp-protocol-version': revision };
    const opened = (this.opened = { headers, listening: new AbortController() });
    // What the hub announces before the stream is open would be lost.
    await new Promise<void>((resolve) => void this.listen(opened, resolve));
    return answer;
  }

  /** A client that has not said `initialize` is served without a session. */
  async post(body: JsonText, signal: AbortSignal) {
    await this.renewal;
    const { opened } = this;
    try {
      return await post(this.route, body, opened?.headers ?? { 'x-mcp-session-mode': 'stateless' }, signal);
    } catch (error) {
      if (!opened || !(error instanceof Refusal && error.code === 'unknown_session')) throw error;
      await this.renew(opened);
      return post(this.route, body, this.opened?.headers ?? opened.headers, signal);
    }
  }

  note({ method, params }: Request): void {
    const resource = `resource ${String(params.value.uri)}`;
    if (method === 'logging/setLevel') this.wishes.set('level', requestText(OWN_ID, method, params.text));
    else if (method === 'resources/subscribe') this.wishes.set(resource, requestText(OWN_ID, method, params.text));
    else if (method === 'resources/unsubscribe') this.wishes.delete(resource);
  }

  async end(): Promise<void> {
    const { opened } = this;
    if (!opened) return;
    this.opened = undefined;
    opened.listening.abort();
    const ending = this.route.send(
      { method: 'DELETE', headers: opened.headers, signal: AbortSignal.timeout(END_MS) },
      0,
    );
    // A session that cannot be ended now expires by itself.
    (await ending.catch(() => undefined))?.body.on('error', () => undefined).resume();
  }

  private renew(lost: Opened): Promise<void> {
    if (this.opened !== lost) return this.renewal ?? Promise.resolve();
    return (this.renewal ??= this.reopen(lost).finally(() => (this.renewal = undefined)));
  }

  private async reopen(lost: Opened): Promise<void> {
    await this.open(this.hello ?? '');
    const { opened } = this;
    if (!opened || opened === lost) throw new CommandError('The hub has ended the session, and opens no other.');
    for (const message of [notificationText('notifications/initialized'), ...this.wishes.values()]) {
      await lastOf((await post(this.route, message, opened.headers, this.lifetime)).messages);
    }
  }

  private async listen(opened: Opened, onOpen: () => void): Promise<void> {
    const signal = AbortSignal.any([opened.listening.signal, this.lifetime]);
    const place: Record<string, string> = {};
    while (!signal.aborted) {
      try {
        const response = await this.route.send({ headers: { ...opened.headers, ...place }, signal }, 0).finally(onOpen);
        const isStream = response.status === 200;
        for await (const message of messagesIn(response, (id) => (place['last-event-id'] = id))) {
          if (isStream) await this.emit(message);
        }
        // A key or an endpoint that is refused will stay so, and the client's next request is told why.
        if (response.status === 401 || response.status === 403) return;
        if (response.status === 404) await this.renew(opened);
      } catch {
        // The hub is away, and may come back.
      }
      await sleep(RECONNECT_MS, undefined, { signal }).catch(() => undefined);
    }
    onOpen();
  }
}
