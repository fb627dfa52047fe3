export const LATEST_LEGACY_REVISION = '2025-11-25';

/** The revisions with `initialize` and sessions, oldest first. Being dates, revisions compare as strings. */
export const LEGACY_REVISIONS = ['2024-11-05', '2025-03-26', '2025-06-18', LATEST_LEGACY_REVISION] as const;

/** The revision in which each request says for itself who is asking and what they can do. */
export const MODERN_REVISION = '2026-07-28';

export const REVISIONS = [...LEGACY_REVISIONS, MODERN_REVISION] as const;

export type LegacyRevision = (typeof LEGACY_REVISIONS)[number];
export type Revision = (typeof REVISIONS)[number];

/** The only revision with batches, and the one that the spec says to assume when a request names none. */
export const BATCHING_REVISION: LegacyRevision = '2025-03-26';

export const isLegacyRevision = (value: unknown): value is LegacyRevision =>
  (LEGACY_REVISIONS as readonly unknown[]).includes(value);

export const isModern = (revision: Revision): boolean => revision === MODERN_REVISION;

/** The `_meta` keys of the modern era. */
export const Meta = {
  revision: 'io.modelcontextprotocol/protocolVersion',
  clientInfo: 'io.modelcontextprotocol/clientInfo',
  capabilities: 'io.modelcontextprotocol/clientCapabilities',
  logLevel: 'io.modelcontextprotocol/logLevel',
  serverInfo: 'io.modelcontextprotocol/serverInfo',
  subscriptionId: 'io.modelcontextprotocol/subscriptionId',
} as const;

/** The hub carries no tasks, so it tells neither side of this one. */
export const TASKS_EXTENSION = 'io.modelcontextprotocol/tasks';
