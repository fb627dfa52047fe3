import {
  errorOf,
  isJsonObject,
  membersOf,
  Meta,
  parseJson,
  resultOf,
  RpcCode,
  RpcError,
  toJsonText,
  withMembers,
  type JsonObject,
  type Notification,
  type Payload,
  type Reply,
} from '@toolway/protocol';
import type { Link } from './link.ts';
import { ListenStream } from './listen-stream.ts';
import type { Era } from './upstream.ts';
import { within } from './within.ts';

const LISTS = ['tools', 'prompts', 'resources'].map((kind) => ({
  kind,
  method: `notifications/${kind}/list_changed`,
  flag: `${kind}ListChanged`,
}));
const UPDATED = 'notifications/resources/updated';
const SUBSCRIBE_MS = 30_000;
/** How long the start waits for the stream of list changes, so that none falls between the first list and the stream. */
const FIRST_STREAM_MS = 1000;
/** Each is a request of its own, and over HTTP a connection. The official SDKs take 1,024 in all. */
const MAX_STREAMS = 1000;

function withoutSubscriptionId({ text }: Payload, meta: JsonObject): Payload {
  const rest = withMembers(membersOf(text).get('_meta') ?? '{}', { [Meta.subscriptionId]: undefined });
  const stripped = withMembers(text, { _meta: Object.keys(meta).length > 1 ? rest : undefined });
  return { text: stripped, value: parseJson(stripped) as JsonObject };
}

/** Gets news of a server's lists and resources, once and in one form, whichever eras bring it. */
export class ChangeFeed {
  private links: Partial<Record<Era, Link | undefined>> = {};
  private capabilities: JsonObject = {};
  private lists: ListenStream | undefined;
  private readonly byId = new Map<number, ListenStream>();
  private readonly streams = new Map<string, ListenStream>();
  /** The resources that are subscribed to in the legacy session. */
  private readonly inSession = new Set<string>();

  constructor(private readonly emit: (notification: Notification) => void) {}

  get hasSubscriptions(): boolean {
    return this.streams.size + this.inSession.size > 0;
  }

  async start(links: typeof this.links, capabilities: JsonObject): Promise<void> {
    this.links = links;
    this.capabilities = capabilities;
    const changing = LISTS.filter(({ kind }) => isJsonObject(capabilities[kind]) && capabilities[kind].listChanged);
    if (!links.modern || changing.length === 0) return;
    const filter = Object.fromEntries(changing.map(({ flag }) => [flag, true]));
    this.lists = new ListenStream(links.modern, filter, this.byId, () => this.announceLists());
    const acknowledged = this.lists.acknowledged.then(Boolean, () => false);
    if ((await within(FIRST_STREAM_MS, acknowledged)) === undefined) {
      void acknowledged.then((isOpen) => isOpen && this.announceLists());
    }
  }

  stop(): void {
    for (const stream of [this.lists, ...this.streams.values()]) stream?.stop();
    this.links = {};
  }

  async subscribe(uri: string): Promise<Reply> {
    if (this.links.modern && !this.inSession.has(uri)) {
      const reply = await this.listenTo(this.links.modern, uri);
      if (reply.kind === 'result' || !this.links.legacy) return reply;
    }
    const { legacy } = this.links;
    if (!legacy) throw new RpcError(RpcCode.ServerUnavailable, 'The server is not ready.');
    this.inSession.add(uri);
    let reply: Reply | undefined;
    try {
      return (reply = await this.tell(legacy, 'resources/subscribe', uri));
    } finally {
      if (reply?.kind !== 'result') this.inSession.delete(uri);
    }
  }

  unsubscribe(uri: string): void {
    this.streams.get(uri)?.stop();
    this.streams.delete(uri);
    const { legacy } = this.links;
    if (legacy && this.inSession.delete(uri)) this.tell(legacy, 'resources/unsubscribe', uri).catch(() => undefined);
  }

  hear(notification: Notification, link: Link): void {
    const { method, params } = notification;
    const meta = params.value._meta;
    if (method === 'notifications/cancelled') {
      if (link.era === 'modern') this.streamOf(params.value.requestId)?.interrupt();
    } else if (link.era === 'legacy') {
      const flag = LISTS.find((list) => list.method === method)?.flag;
      if (!flag || !this.lists?.agreed[flag]) this.emit(notification);
    } else if (isJsonObject(meta) && Meta.subscriptionId in meta) {
      const stream = this.streamOf(meta[Meta.subscriptionId]);
      if (method === 'notifications/subscriptions/acknowledged') stream?.acknowledge(params.value.notifications);
      else if (stream) this.emit({ ...notification, params: withoutSubscriptionId(params, meta) });
    } else this.emit(notification);
  }

  /** A server with a new legacy session has probably restarted, perhaps with other lists and contents. */
  renew(link: Link): void {
    if (!this.lists) this.announceLists();
    for (const uri of this.inSession) {
      this.tell(link, 'resources/subscribe', uri).then(
        ({ kind, text }) => {
          if (kind === 'result') this.announce(UPDATED, { uri });
          else link.output(`The server did not take up a subscription again: ${text}`);
        },
        () => undefined,
      );
    }
  }

  private async listenTo(link: Link, uri: string): Promise<Reply> {
    let stream = this.streams.get(uri);
    if (!stream) {
      if (this.streams.size >= MAX_STREAMS) {
        throw new RpcError(RpcCode.Refused, `At most ${MAX_STREAMS} resources of one server can be subscribed to.`);
      }
      stream = new ListenStream(link, { resourceSubscriptions: [uri] }, this.byId, () =>
        this.announce(UPDATED, { uri }),
      );
      this.streams.set(uri, stream);
    }
    let isKept = false;
    try {
      const outcome = await within(SUBSCRIBE_MS, stream.acknowledged);
      if (!outcome) {
        throw new RpcError(RpcCode.TimedOut, `The server did not confirm the subscription within ${SUBSCRIBE_MS} ms.`);
      }
      if ('refusal' in outcome) return outcome.refusal;
      const { resourceSubscriptions: agreed } = outcome.agreed;
      isKept = Array.isArray(agreed) && agreed.length > 0;
      if (isKept) return resultOf({});
      return errorOf(new RpcError(RpcCode.InvalidParams, 'The server gives no updates of this resource.'));
    } finally {
      if (!isKept && this.streams.get(uri) === stream) this.unsubscribe(uri);
    }
  }

  private streamOf(id: unknown): ListenStream | undefined {
    return typeof id === 'number' || typeof id === 'string' ? this.byId.get(Number(id)) : undefined;
  }

  private tell(link: Link, method: string, uri: string): Promise<Reply> {
    return link.request(method, toJsonText({ uri }), { timeoutMs: SUBSCRIBE_MS });
  }

  private announceLists(): void {
    // Many a server has tools and does not declare them.
    for (const { kind, method } of LISTS) if (kind === 'tools' || this.capabilities[kind]) this.announce(method, {});
  }

  private announce(method: string, value: JsonObject): void {
    this.emit({ kind: 'notification', method, params: { value, text: toJsonText(value) } });
  }
}
