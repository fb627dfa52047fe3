export const LATEST_REVISION = '2025-11-25';

/** The MCP revisions that Toolway speaks, oldest first. Being dates, they compare as strings. */
export const REVISIONS = ['2024-11-05', '2025-03-26', '2025-06-18', LATEST_REVISION] as const;

export type Revision = (typeof REVISIONS)[number];

/** The only revision with batches, and the one that the spec says to assume when a request names none. */
export const BATCHING_REVISION: Revision = '2025-03-26';

export const isRevision = (value: unknown): value is Revision => (REVISIONS as readonly unknown[]).includes(value);
