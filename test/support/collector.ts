import { buffer } from 'node:stream/consumers';
import { serve } from './loopback.ts';
import { until } from './upstreams.ts';

const flat = (attributes) => Object.fromEntries(attributes.map(({ key, value }) => [key, Object.values(value)[0]]));

/** Takes OTLP over HTTP on loopback. `statuses` are its next answers; with 0 it gives none. */
export async function startCollector() {
  const requests = [];
  const spans = [];
  const statuses: number[] = [];
  const server = await serve(async (request, response) => {
    const { url, headers } = request;
    const body = await buffer(request);
    requests.push({ url, headers, body });
    const status = statuses.shift() ?? 200;
    if (status === 200 && headers['content-type'] === 'application/json') {
      for (const { resource, scopeSpans } of JSON.parse(body.toString()).resourceSpans) {
        for (const span of scopeSpans.flatMap((scope) => scope.spans)) {
          const kind = { 2: 'server', 3: 'client' }[span.kind];
          const read = { kind, attributes: flat(span.attributes), resource: flat(resource.attributes) };
          spans.push({ ...span, ...read, hasFailed: span.status.code === 2 });
        }
      }
    }
    if (status !== 0) response.writeHead(status).end();
  });
  return {
    ...server,
    requests,
    spans,
    statuses,
    /** The hub's spans in a trace, once it has ended the outer one. */
    async trace(traceId: string) {
      const find = (kind) => spans.find((span) => span.traceId === traceId && span.kind === kind);
      await until(() => find('server'));
      return { server: find('server'), client: find('client') };
    },
  };
}
