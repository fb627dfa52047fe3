export { AuthorizationModule } from './authorization.module.ts';
export { AuthorizationEntity } from './authorizations/authorization.entity.ts';
export { OAuthClientEntity } from './clients/client.entity.ts';
export { ProtectedResources } from './protected-resources.ts';
