import { setFlagsFromString } from 'node:v8';

/**
 * Where many objects of one place in the code survive, as they do during start-up, V8 makes that place's later ones in
 * the old generation. Those of a call then keep the whole call alive until a full collection, which costs a tenth more
 * CPU in some processes and not in others. Call it before the hub starts, since V8 seldom takes such a decision back.
 */
export function keepCallsYoung(): void {
  setFlagsFromString('--no-allocation-site-pretenuring');
}
