import { isFromLocalAdmin, type HostPolicyService } from '@toolway/auth';
import type { onRequestHookHandler } from 'fastify';

const EXPOSED_HEADERS = 'Mcp-Session-Id, Mcp-Protocol-Version, WWW-Authenticate, Retry-After, ETag, X-Request-Id';

/** Refuses foreign hosts and origins, and gives the allowed origins their CORS headers. */
export function crossOriginHook(policy: HostPolicyService): onRequestHookHandler {
  return (request, reply, done) => {
    // Probes name the hub in whatever way their platform does, and no web page or network reaches the local socket.
    if (request.url === '/health' || request.url === '/health/ready' || isFromLocalAdmin(request)) {
      done();
      return;
    }
    policy.check(request);
    const { origin, 'access-control-request-headers': asked = '' } = request.headers;
    if (origin === undefined) {
      done();
      return;
    }

    // On the raw response, because MCP routes write to that.
    reply.raw
      .setHeader('access-control-allow-origin', origin)
      .setHeader('access-control-expose-headers', EXPOSED_HEADERS)
      .setHeader('vary', 'Origin');
    if (request.method !== 'OPTIONS') {
      done();
      return;
    }
    void reply
      .status(204)
      .header('access-control-allow-methods', 'GET, POST, PUT, PATCH, DELETE')
      .header('access-control-allow-headers', asked)
      .header('access-control-max-age', 600)
      .send();
  };
}
