export { AuditEntryEntity } from './audit-entry.entity.ts';
export { AuditTrail } from './audit-trail.ts';
export { MASK, type AuditFacts, type Change } from './change.ts';
export { changedFields } from './changed-fields.ts';
export { ChangesModule } from './changes.module.ts';
export { ChangesService, type Tracked } from './changes.service.ts';
export { DefinitionStore } from './definition-store.ts';
export { insertAudit } from './insert-audit.ts';
export { RevisionEntity } from './revision.entity.ts';
