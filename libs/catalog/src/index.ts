export { CatalogEntity, YieldedNameEntity } from './catalog.entity.ts';
export { CatalogModule } from './catalog.module.ts';
export { CatalogService, type Catalog } from './catalog.service.ts';
export { HUBS_KEY } from './hub-trail.ts';
export { ALL_KINDS, KINDS, NAMED_KINDS, type Kind, type NamedKind } from './kinds.ts';
export { NameBook } from './name-book.ts';
export { needsTask, type Item, type Offer } from './offer.ts';
export { legalName } from './public-names.ts';
