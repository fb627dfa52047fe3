import type { INestApplication } from '@nestjs/common';
import { DocumentBuilder, SwaggerModule, type OpenAPIObject } from '@nestjs/swagger';
import { VERSION } from '@toolway/environment';
import { API_ROOT, problemSchema } from '@toolway/rest';
import { z } from 'zod';
import { progressSchema } from './catalog/catalog.schema.ts';

const DESCRIPTION = `Manages a Toolway hub. Sign in at \`/${API_ROOT}/auth/login\`, or use an API token, and send \`Authorization: Bearer <token>\`. An MCP key does not open this API.`;

/** Takes out of zod's output what would only trouble a client. */
function withoutNoise(this: { format?: string }, keyword: string, value: unknown): unknown {
  // A later release may add a field to any answer.
  if (keyword === 'additionalProperties' && value === false) return undefined;
  // OpenAPI 3.0's patterns have no Unicode classes.
  if (keyword === 'pattern' && typeof value === 'string' && (this.format || value.includes('\\p{'))) return undefined;
  return typeof value === 'number' && Math.abs(value) === Number.MAX_SAFE_INTEGER ? undefined : value;
}

/** Made from the schemas that validate. `basePath` is the hub's path as its clients see it. */
export function openApiDocument(app: INestApplication, basePath = ''): OpenAPIObject {
  const frame = new DocumentBuilder()
    .setTitle('Toolway')
    .setDescription(DESCRIPTION)
    .setVersion(VERSION)
    .addServer(basePath || '/')
    .addBearerAuth({ type: 'http', scheme: 'bearer', description: "A sign-in's token, or an API token." })
    .build();
  const { paths, components, ...rest } = SwaggerModule.createDocument(app, frame);
  const [Problem, ToolProgress] = [problemSchema, progressSchema].map(({ shape }): object =>
    z.toJSONSchema(z.object(shape), { target: 'openapi-3.0' }),
  );
  const document = {
    ...rest,
    paths: Object.fromEntries(Object.entries(paths).filter(([path]) => path.startsWith(`/${API_ROOT}/`))),
    components: { ...components, schemas: { ...components?.schemas, Problem, ToolProgress } },
  };
  return JSON.parse(JSON.stringify(document, withoutNoise)) as OpenAPIObject;
}

/** The document is made at the first request for it, which spares start-up the time. */
export function serveOpenApi(app: INestApplication, basePath: string): void {
  SwaggerModule.setup('api/docs', app, () => openApiDocument(app, basePath), {
    jsonDocumentUrl: `${API_ROOT}/openapi.json`,
    raw: ['json'],
    customSiteTitle: 'Toolway API',
    swaggerOptions: { validatorUrl: null },
  });
}
