export type { Context, Tally } from './context.ts';
export { DispatchModule } from './dispatch.module.ts';
export { ListsService } from './lists.service.ts';
export { Methods, type Answer } from './methods.ts';
