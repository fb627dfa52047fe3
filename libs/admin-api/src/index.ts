export { AdminApiModule } from './admin-api.module.ts';
export { openApiDocument, serveOpenApi } from './openapi.ts';
