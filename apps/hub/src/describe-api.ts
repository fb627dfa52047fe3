import 'reflect-metadata';
import { NestFactory } from '@nestjs/core';
import { FastifyAdapter } from '@nestjs/platform-fastify';
import { openApiDocument } from '@toolway/admin-api';
import type { Database } from '@toolway/database';
import type { Environment, Logger } from '@toolway/environment';
import { HubModule } from './hub.module.ts';

/* eslint-disable @typescript-eslint/no-unsafe-class-instance-assignment -- the stand-ins are never used */
/** The OpenAPI document. In preview mode Nest builds no service, so none of the hub's parts is needed. */
export async function describeApi(): Promise<object> {
  const module = HubModule.forRoot({} as Environment, {} as Logger, { dataSource: {} } as Database);
  return openApiDocument(await NestFactory.create(module, new FastifyAdapter(), { preview: true, logger: false }));
}
