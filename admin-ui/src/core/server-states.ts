import type { ServerStatus } from '../api';

export type ServerState = ServerStatus['state'];

/** Those that someone should look into. */
export const FAILING_STATES: readonly ServerState[] = ['failed', 'needs-value', 'backing-off', 'unhealthy'];
