export { descriptionOf } from './documents.ts';
export { Indexing } from './indexing.ts';
export { SearchModule } from './search.module.ts';
export { SearchService, type SearchResult } from './search.service.ts';
export { textsOf } from './texts.ts';
