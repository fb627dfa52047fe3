import type { OutboundHttp } from '@toolway/environment';

const MAX_MIB = 32;

/** The `fetch` that the client needs, on the hub's proxy settings. It follows no redirect, so a key goes nowhere else. */
export function fetchThrough(http: OutboundHttp): typeof fetch {
  return async (input, init) => {
    const request = new Request(input, init);
    const { statusCode, headers, body } = await http.request(new URL(request.url), {
      method: 'POST',
      headers: Object.fromEntries(request.headers),
      body: await request.text(),
      signal: init?.signal ?? request.signal,
    });
    // Read here, the body falls under the client's timeout too.
    const chunks: Buffer[] = [];
    let bytes = 0;
    for await (const chunk of body as AsyncIterable<Buffer>) {
      if ((bytes += chunk.length) > MAX_MIB * 1024 * 1024) throw new Error(`the answer is over ${MAX_MIB} MiB`);
      chunks.push(chunk);
    }
    return new Response(bytes > 0 ? Buffer.concat(chunks) : null, {
      status: statusCode,
      headers: Object.entries(headers).map(([name, value]) => [name, String(value)]),
    });
  };
}
