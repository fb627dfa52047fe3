export { CatalogEntity, YieldedNameEntity } from './catalog.entity.ts';
export { CatalogModule } from './catalog.module.ts';
export { CatalogService, type Catalog } from './catalog.service.ts';
export { HUBS_KEY } from './hub-trail.ts';
export { ALL_KINDS, KINDS, type Kind, type NamedKind } from './kinds.ts';
export type { Item, Offer } from './offer.ts';
