/** From the most to the least useful to a caller. A server is in the first state that one of its instances is in. */
export const STATES = [
  'ready',
  'idle',
  'starting',
  'unhealthy',
  'stopping',
  'backing-off',
  'failed',
  'needs-value',
  'needs-sign-in',
  'stopped',
  'disabled',
] as const;
export type State = (typeof STATES)[number];

/** The states in which nothing runs because nothing should. */
const RESTING = ['idle', 'stopped', 'disabled'] as const;
export type Resting = (typeof RESTING)[number];

const FAILING = ['backing-off', 'failed', 'needs-sign-in'] as const;
const FROM_REST = ['starting', ...RESTING] as const;

const NEXT: Record<State, readonly State[]> = {
  starting: ['ready', 'stopping', 'needs-value', ...FAILING],
  ready: ['unhealthy', 'stopping', ...FAILING],
  unhealthy: ['ready', 'stopping', ...FAILING],
  stopping: FROM_REST,
  'backing-off': FROM_REST,
  failed: FROM_REST,
  'needs-value': FROM_REST,
  'needs-sign-in': FROM_REST,
  idle: FROM_REST,
  stopped: FROM_REST,
  disabled: FROM_REST,
};

export function checkTransition(from: State, to: State): void {
  if (!NEXT[from].includes(to)) throw new Error(`An instance cannot go from ${from} to ${to}.`);
}

export const isFailing = (state: State): boolean =>
  state === 'backing-off' || state === 'failed' || state === 'needs-value' || state === 'needs-sign-in';

export const bestOf = (states: readonly State[]): State => STATES.find((state) => states.includes(state)) ?? 'stopped';
