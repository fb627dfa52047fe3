import { toJsonText } from '@toolway/protocol';
import { storedItem, type Offer } from './offer.ts';

export const CONNECT_TOOL = storedItem(
  'tools',
  toJsonText({
    name: 'connect',
    description:
      "This server needs the user's own account, and its tools appear once that is connected. Returns the link at which the user connects it.",
    inputSchema: { type: 'object', properties: {} },
    annotations: { readOnlyHint: true },
  }),
);

/** What a server that is per user offers to everyone whose own offer is not known. */
export const STAND_IN: Offer = {
  // A client keeps the capabilities that it is told at its start, and should miss nothing once its user has connected.
  capabilities: { tools: {}, prompts: {}, resources: { subscribe: true }, completions: {}, logging: {} },
  serverInfo: {},
  instructions: undefined,
  lists: { tools: { items: [CONNECT_TOOL], problems: [] } },
};
