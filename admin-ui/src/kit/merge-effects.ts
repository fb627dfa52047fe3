import type { Preview } from '../api';

type Effect = Preview['effects'][number];
export type MergedEffect = Omit<Effect, 'endpoint'> & { endpoints: string[] };

/** The hub reports each endpoint apart. The same change for the same people is told once. */
export function mergeEffects(effects: readonly Effect[]): MergedEffect[] {
  const merged = new Map<string, MergedEffect>();
  for (const { endpoint, ...change } of effects) {
    const identity = JSON.stringify(change);
    const known = merged.get(identity) ?? { ...change, endpoints: [] };
    known.endpoints.push(endpoint);
    merged.set(identity, known);
  }
  return [...merged.values()];
}
