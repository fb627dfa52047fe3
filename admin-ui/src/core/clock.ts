import { signal } from '@angular/core';

const TICK_MS = 5000;
const tick = signal(0);
setInterval(() => tick.update((count) => count + 1), TICK_MS);

/** The time, which has whatever reads it in a `computed` worked out anew every few seconds. */
export function now(): number {
  tick();
  return Date.now();
}
