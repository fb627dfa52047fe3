import 'reflect-metadata';
import fastifyStatic from '@fastify/static';
import type { DynamicModule, NestApplicationOptions } from '@nestjs/common';
import { NestFactory } from '@nestjs/core';
import { FastifyAdapter, type NestFastifyApplication } from '@nestjs/platform-fastify';
import { HubError } from '@toolway/access';
import { serveOpenApi } from '@toolway/admin-api';
import { HostPolicyService } from '@toolway/auth';
import type { Database } from '@toolway/database';
import type { Environment, Logger } from '@toolway/environment';
import { REQUEST_ID_HEADER, requestIdOf, Tracing } from '@toolway/tracing';
import type { FastifyError, FastifyReply, FastifyRequest } from 'fastify';
import { crossOriginHook } from './cross-origin.ts';
import { HubModule } from './hub.module.ts';
import { refuseUnparsed, sendProblem } from './problem.filter.ts';
import { requestHook } from './request-hook.ts';

/** For a request to arrive whole, and for a connection on which nothing moves. Streams have heartbeats. */
const SOCKET_TIMEOUT_MS = 120_000;
// eslint-disable-next-line @typescript-eslint/no-unsafe-class-instance-assignment -- Nest types its options as a class.
const OPTIONS: NestApplicationOptions = { logger: false, bodyParser: false, abortOnError: false };
/** A name of 200 characters, percent-encoded. */
const MAX_PARAM_LENGTH = 2400;
/** Below /api, where the console does not answer. */
const NO_ROUTE = '/api/outside-base-path';

/** Routes are declared without BASE_PATH. Some answer at the root too, where probes, scrapers and OAuth clients look. */
function routedUrl(url: string, basePath: string): string {
  if (url === '/health' || url === '/health/ready' || url === '/metrics' || url.startsWith('/.well-known/')) return url;
  if (url.startsWith(`${basePath}/`)) return url.slice(basePath.length);
  return url === basePath || url.startsWith(`${basePath}?`) ? `/${url.slice(basePath.length)}` : NO_ROUTE;
}

/** Builds the services. A test can give its own, to put others in their place. */
export type Instantiate = (
  module: DynamicModule,
  adapter: FastifyAdapter,
  options: NestApplicationOptions,
) => Promise<NestFastifyApplication>;

export async function createApp(
  environment: Environment,
  logger: Logger,
  database: Database,
  instantiate: Instantiate = (module, adapter, options) => NestFactory.create(module, adapter, options),
): Promise<NestFastifyApplication> {
  const { basePath, trustProxy } = environment;
  const adapter = new FastifyAdapter({
    skipMiddie: true,
    trustProxy,
    genReqId: requestIdOf,
    connectionTimeout: SOCKET_TIMEOUT_MS,
    requestTimeout: SOCKET_TIMEOUT_MS,
    forceCloseConnections: true,
    routerOptions: { maxParamLength: MAX_PARAM_LENGTH },
    ...(basePath && { rewriteUrl: ({ url = '/' }) => routedUrl(url, basePath) }),
    clientErrorHandler: refuseUnparsed,
    frameworkErrors: (error: FastifyError, { id }: FastifyRequest, reply: FastifyReply) =>
      sendProblem(reply.header(REQUEST_ID_HEADER, id), new HubError('invalid_request', error.message)),
  });
  const app = await instantiate(HubModule.forRoot(environment, logger, database), adapter, OPTIONS);

  const fastify = adapter.getInstance();
  // Bodies are read after the guard, and as source text.
  fastify.removeAllContentTypeParsers();
  fastify.addContentTypeParser('*', (_request, _body, done) => done(null));
  // This spares each call the search for a parser.
  fastify.addHttpMethod('POST', { hasBody: false, overrideExisting: true });
  fastify.decorateRequest('principal');
  fastify.decorateRequest('span');
  fastify.addHook('onRequest', requestHook(app.get(Tracing), logger));
  fastify.addHook('onRequest', crossOriginHook(app.get(HostPolicyService)));
  // Adds no route or hook, only the `sendFile` that serves the console.
  void fastify.register(fastifyStatic, { serve: false, preCompressed: true });
  serveOpenApi(app, environment.publicPath);
  return app.init();
}
