export { GroupEntity } from './group.entity.ts';
export * from './group.schema.ts';
export { GroupsModule } from './groups.module.ts';
export { GroupsService } from './groups.service.ts';
export { withRulesApplied } from './rules.ts';
