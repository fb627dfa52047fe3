export { SearchModule } from './search.module.ts';
export { SearchService, type Hit } from './search.service.ts';
