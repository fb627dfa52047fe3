/** Unlike `Buffer.concat`, never uses Node's shared pool, so the result's memory can move to another thread. */
export function joinForTransfer(chunks: readonly Uint8Array[]): Uint8Array<ArrayBuffer> {
  const joined = Buffer.allocUnsafeSlow(chunks.reduce((length, chunk) => length + chunk.length, 0));
  let offset = 0;
  for (const chunk of chunks) {
    joined.set(chunk, offset);
    offset += chunk.length;
  }
  return joined;
}
