import { ImplementationSchema } from '@modelcontextprotocol/sdk/types.js';
import { VERSION } from '@toolway/environment';
import {
  isJsonObject,
  membersOf,
  Meta,
  TASKS_EXTENSION,
  withMembers,
  type JsonObject,
  type Reply,
} from '@toolway/protocol';
import type { Server } from '@toolway/servers';
import type { View } from '@toolway/view';

const HUB = { name: 'toolway', title: 'Toolway', version: VERSION };
const LISTS = ['tools', 'prompts', 'resources'];
const MAX_MERGED_INSTRUCTIONS = 32_000;

const OWN_INSTRUCTIONS = {
  smart:
    'Many tools stand behind this server. Find the ones for a task with search_tools, then run one with call_tool.',
  browse:
    'Many servers stand behind this one. Find a tool with search_tools, or with list_servers and list_tools; read its schema with get_tool; run it with call_tool.',
};

/** Servers come and go while a client is connected, so a merged endpoint offers whatever one of them might. */
const MERGED = { tools: {}, prompts: {}, resources: { subscribe: true }, completions: {}, logging: {} };

export function serverInfoOf(view: View): JsonObject {
  const own = view.directServer && view.offerOf(view.directServer)?.serverInfo;
  if (!own?.name) return HUB;
  // The SDKs refuse the whole greeting over one field, such as a version that is a number.
  const whole = { version: '', ...own };
  return ImplementationSchema.safeParse(whole).success ? whole : HUB;
}

/** A modern server introduces itself anew in each result, in words that no review has seen. */
export function withoutIntroduction(view: View, server: Server, reply: Reply): Reply {
  const { _meta } = reply.value;
  if (!isJsonObject(_meta) || !(Meta.serverInfo in _meta)) return reply;
  if (server.review !== 'hold' && view.offerOf(server)?.serverInfo.name !== undefined) return reply;
  const { [Meta.serverInfo]: own, ...rest } = _meta;
  const text = withMembers(membersOf(reply.text).get('_meta') ?? '{}', { [Meta.serverInfo]: undefined });
  return { ...reply, value: { ...reply.value, _meta: rest }, text: withMembers(reply.text, { _meta: text }) };
}

/** The hub announces every list change itself, and carries no tasks. */
export function capabilitiesOf(view: View): JsonObject {
  const direct = view.directServer && view.offerOf(view.directServer)?.capabilities;
  const { tasks, ...capabilities }: JsonObject = direct && Object.keys(direct).length > 0 ? direct : MERGED;
  for (const list of LISTS) {
    const declared = capabilities[list];
    if (isJsonObject(declared)) capabilities[list] = { ...declared, listChanged: true };
  }
  const extensions = view.servers
    .map((server) => view.offerOf(server)?.capabilities.extensions)
    .flatMap((declared) => (isJsonObject(declared) ? Object.entries(declared) : []))
    .filter(([name, settings]) => name !== TASKS_EXTENSION && isJsonObject(settings));
  return { ...capabilities, extensions: extensions.length > 0 ? Object.fromEntries(extensions) : undefined };
}

/** For a legacy client with no session, which no announcement can reach. */
export function withoutNews(capabilities: JsonObject): JsonObject {
  const quiet = { ...capabilities };
  for (const list of LISTS) {
    const declared = quiet[list];
    if (isJsonObject(declared)) quiet[list] = { ...declared, listChanged: undefined, subscribe: undefined };
  }
  return quiet;
}

export function instructionsOf(view: View): string | undefined {
  if (view.mode !== 'all') return OWN_INSTRUCTIONS[view.mode];
  if (view.directServer) return view.offerOf(view.directServer)?.instructions;
  let merged = '';
  for (const server of view.servers) {
    const own = view.offerOf(server)?.instructions;
    const section = `# ${server.name} (its tools begin with "${view.prefixOf(server)}")\n\n${own}\n\n`;
    if (own && merged.length + section.length <= MAX_MERGED_INSTRUCTIONS) merged += section;
  }
  return merged.trimEnd() || undefined;
}
