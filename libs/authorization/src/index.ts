export { AuthorizationModule } from './authorization.module.ts';
export { AuthorizationEntity } from './authorizations/authorization.entity.ts';
export { OAuthClientEntity } from './clients/client.entity.ts';
export { ProtectedResources } from './protected-resources.ts';

// What the API answers, for the `toolway` command.
export type { ShownAuthorization } from './authorizations/authorization.schema.ts';
export type { ShownClient } from './clients/client.schema.ts';
