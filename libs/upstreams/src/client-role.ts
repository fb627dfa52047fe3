import { VERSION } from '@toolway/environment';
import {
  HUB_CLIENT_NAME,
  isJsonObject,
  TASKS_EXTENSION,
  toJsonText,
  type JsonObject,
  type JsonText,
} from '@toolway/protocol';
import type { Connection } from '@toolway/servers';

export const CLIENT_INFO = { name: HUB_CLIENT_NAME, version: VERSION };

const APPS = { 'io.modelcontextprotocol/ui': { mimeTypes: ['text/html;profile=mcp-app'] } };

export interface Root {
  uri: string;
  name: string;
}

/** What the hub, as a client, says to one server that it can do. */
export class ClientRole {
  /** The server's requests that are put to a client. */
  readonly asks = new Set<string>();
  /** For `initialize`, and so for all the clients that share the session. */
  readonly legacyCapabilities: JsonObject;
  /** For modern requests of the hub's own. They match the legacy ones, since a server's lists may depend on them. */
  readonly modernCapabilities: JsonText;
  /** Capabilities that no client passes on. */
  private readonly withheld: JsonObject = { tasks: undefined };

  constructor(
    { type, sampling, elicitation }: Connection,
    readonly roots: readonly Root[],
  ) {
    if (sampling) this.asks.add('sampling/createMessage');
    else this.withheld.sampling = undefined;
    if (elicitation) this.asks.add('elicitation/create');
    else this.withheld.elicitation = undefined;
    // A shared process may take one client's roots as its own, as server-filesystem does.
    if (type === 'stdio') this.withheld.roots = undefined;

    const declared = { sampling: {}, elicitation: { form: {}, url: {} }, extensions: APPS, ...this.withheld };
    this.modernCapabilities = toJsonText(declared);
    this.legacyCapabilities = { ...declared, roots: roots.length > 0 ? {} : undefined };
  }

  /** A client's capabilities, as a modern server is told them. */
  passOn(capabilities: JsonObject): JsonText {
    const passed = { ...capabilities, ...this.withheld };
    if (isJsonObject(passed.extensions)) passed.extensions = { ...passed.extensions, [TASKS_EXTENSION]: undefined };
    return toJsonText(passed);
  }
}
