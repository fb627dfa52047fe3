import type { Caller, JsonObject, JsonText, Notification, Reply, RequestOptions, Revision } from '@toolway/protocol';

import type { Failure } from './failure.ts';
import type { LookupAddress } from 'node:dns';
import type { Bearer, Values } from '@toolway/oauth';
import type { RemoteConnection } from '@toolway/servers';

export type Era = 'legacy' | 'modern';

/** What connections to one definition have found out about its era. They keep it up to date. */
export interface EraMemory {
  era?: Era | undefined;
  /** The last start had the probe, and failed. */
  skipsProbe?: boolean;
}

export interface Hub {
  id: string;
  /** The header that holds clients' keys. It is a setting, and may change at any time. */
  credentialHeader: () => string;
}

/** `silent`: a probe is overdue, which a long call may explain. `unhealthy`: nothing explains it. */
export type Health = 'well' | 'silent' | 'unhealthy';

export interface ProbeTimes {
  readonly intervalMs: number;
  readonly timeoutMs: number;
}

/** For addresses that a server names, and no admin. */
export interface Strangers {
  /** Rejects for a host that the hub may not reach. */
  addressesOf(url: URL): Promise<LookupAddress[] | undefined>;
}

export interface OpenOptions {
  strangers?: Strangers;
  hub: Hub;
  memory: EraMemory;
  startTimeoutMs: number;
  maxMessageBytes: number;
  /** Package mirrors. An empty one means the default. */
  install: { npmRegistry: string; pythonIndexUrl: string };
  /** They are settings, and may change at any time. */
  probeTimes: () => ProbeTimes;
  /** A user's own. They are sent as they are, over those of the definition. */
  values?: Values | undefined;
  /** Without it, the hub never signs in to the server. */
  bearerFor?: ((resolved: RemoteConnection) => Bearer) | undefined;
  /** Other connections to the same process. Their work excuses its silence too. */
  neighbours?: () => readonly Upstream[];
  /** The result of a probe, changed or not. A server that stays unhealthy is closed. */
  onHealth: (health: Health) => void;
  /** One that belongs to no call, such as a list change. */
  onNotification: (notification: Notification) => void;
  /** A line of stderr, of noise on stdout, a log message with no owner, or a warning: bounded in length, with secrets masked. */
  onOutput: (line: string) => void;
}

export interface Handshake {
  revision: Revision;
  capabilities: JsonObject;
  serverInfo: JsonObject;
  instructions: string | undefined;
}

/** The hub's connection to a server, in one era or both. It is never reopened. */
export interface Upstream {
  /** Rejects with a `Failure`, and the connection is then closed. */
  readonly ready: Promise<Handshake>;
  /** Resolves as soon as the connection is unusable. */
  readonly closed: Promise<Failure>;
  readonly pid: number | undefined;
  /** Calls that are open or wait their turn. */
  readonly inFlight: number;
  /** Whether someone follows one of its resources. */
  readonly hasSubscriptions: boolean;
  /** It is reached over modern HTTP, where a tool's `x-mcp-header` marks must be valid. Known once `ready`. */
  readonly checksHeaders: boolean;
  /** Returns a function that tells whether any of the calls and lists that are open now still is. */
  workNow(): () => boolean;
  /** The era in which a request would go. Known once `ready`. */
  eraFor(caller?: Caller): Era;
  /**
   * Call it once `ready`, with params of either era. The reply is the server's own, in the era of `eraFor`.
   * Rejects with an `RpcError` whose message is fit for clients.
   */
  request(method: string, params: JsonText, options: RequestOptions): Promise<Reply>;
  /** From a result on, the resource's updates arrive through `onNotification`. Rejects as `request` does. */
  subscribe(uri: string): Promise<Reply>;
  unsubscribe(uri: string): void;
  /** Makes text that quotes this server fit for a log or a status: no secret of its definition, and a bounded length. */
  readonly mask: (text: string) => string;
  /** Resolves, within a bound, when the whole process tree is gone or the HTTP session is ended. Never rejects. */
  close(): Promise<void>;
}
