import type { Logger } from '@toolway/environment';
import type { RestRequest } from '@toolway/rest';
import { idsOfHttp, REQUEST_ID_HEADER, type TracedRequest, type Tracing } from '@toolway/tracing';
import type { FastifyReply, onRequestHookHandler } from 'fastify';

const READS = ['GET', 'HEAD', 'OPTIONS'];

/** Gives each response the id of its request, and follows those of the REST API. MCP has its own watch. */
export function requestHook(tracing: Tracing, logger: Logger): onRequestHookHandler {
  function follow(request: TracedRequest & Partial<Pick<RestRequest, 'account'>>, { raw }: FastifyReply): void {
    const began = performance.now();
    // The route's pattern, since an address may hold a secret.
    const { method, routeOptions } = request;
    const route = `${method} ${routeOptions.url ?? ''}`.trim();
    const attributes = {
      'http.request.method': method,
      'http.route': routeOptions.url,
      'toolway.request.id': request.id,
    };
    request.span = tracing.tracer?.serve(route, attributes, request.headers);

    raw.once('close', () => {
      const status = raw.headersSent ? raw.statusCode : undefined;
      request.span?.end({
        errorType: status !== undefined && status >= 500 ? String(status) : undefined,
        attributes: { 'http.response.status_code': status },
      });
      // A line for each read would have the console, which reads the log when it grows, read for ever.
      if (READS.includes(method) || status === undefined || status >= 400) return;
      const facts = {
        route,
        status,
        principal: request.account?.actor.name,
        ms: Math.round(performance.now() - began),
      };
      logger.info({ ...idsOfHttp(request), ...facts }, 'Request answered');
    });
  }

  return (request, reply, done) => {
    // On the raw response, because MCP routes write to that.
    reply.raw.setHeader(REQUEST_ID_HEADER, request.id);
    if (request.url.startsWith('/api/v1/')) follow(request, reply);
    done();
  };
}
