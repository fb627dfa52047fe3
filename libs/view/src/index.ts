export type { Endpoint } from './endpoint.ts';
export { Entry } from './entry.ts';
export { looseKey, nearEntries } from './near-names.ts';
export type { Located } from './resource-map.ts';
export { qualified } from './uris.ts';
export type { Snapshot } from './snapshot.ts';
export { ViewModule } from './view.module.ts';
export { view, type Unresolved, type View } from './view.ts';
export { ViewsService } from './views.service.ts';
