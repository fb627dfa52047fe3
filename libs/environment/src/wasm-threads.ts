import { setFlagsFromString } from 'node:v8';

/** That of Node 24. */
const FAULTY_V8 = '13.';

/**
 * Call it before starting a thread that runs WebAssembly. V8 13 shares some compiled code among threads, and is reported
 * to free it twice when one thread ends as another starts, which aborts the process. Without the collection of such
 * code nothing is freed early. A module's code still goes with the module.
 */
export function guardWasmThreads(): void {
  if (process.versions.v8.startsWith(FAULTY_V8)) setFlagsFromString('--no-wasm-code-gc');
}
