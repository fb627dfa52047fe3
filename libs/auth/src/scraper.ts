import type { FastifyRequest } from 'fastify';
import { bearerTokenIn, hashToken } from './tokens.ts';

/** Whether a request carries TOOLWAY_METRICS_TOKEN. Hashes are compared, so the time taken tells nothing of it. */
export function isFromScraper({ headers }: FastifyRequest, metricsToken: string | undefined): boolean {
  const token = bearerTokenIn(headers.authorization);
  return token !== undefined && metricsToken !== undefined && hashToken(token) === hashToken(metricsToken);
}
