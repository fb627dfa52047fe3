export * from './connection.schema.ts';
export { behind, PARTLY, WHOLLY, type Veil } from './hidden-secrets.ts';
export { connectionOf, instancesOf, instanceTags, type InstanceDefinition } from './instance.schema.ts';
export { kept, withKeptSecrets } from './kept-secrets.ts';
export * from './names.schema.ts';
export { ServerEntity } from './server.entity.ts';
export * from './server.schema.ts';
export { ServersModule } from './servers.module.ts';
export { ServersService } from './servers.service.ts';
