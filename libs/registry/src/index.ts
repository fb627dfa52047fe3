export { RegistryModule } from './registry.module.ts';
export type { RegistryEntries, RegistryEntry, RegistryProposal } from './registry.schema.ts';
