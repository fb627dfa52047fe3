import { VERSION } from '@toolway/environment';
import type { JsonObject } from '@toolway/protocol';
import type { View } from '@toolway/view';

const HUB = { name: 'toolway', title: 'Toolway', version: VERSION };

const SMART_INSTRUCTIONS =
  'Many tools stand behind this server. Find the ones for a task with search_tools, then run one with call_tool.';

/** What an endpoint says of itself when a client connects. */
export function introductionOf(view: View): {
  capabilities: JsonObject;
  serverInfo: JsonObject;
  instructions?: string;
} {
  const offer = view.directServer && view.offerOf(view.directServer);
  return {
    capabilities: { tools: { listChanged: true } },
    serverInfo: { ...(offer?.serverInfo.name ? { version: '' } : HUB), ...offer?.serverInfo },
    instructions: view.mode === 'smart' ? SMART_INSTRUCTIONS : offer?.instructions,
  };
}
