export { VIA_HEADER, type Context, type Tally } from './context.ts';
export { DispatchModule } from './dispatch.module.ts';
export { capabilitiesOf } from './introduction.ts';
export { ListsService } from './lists.service.ts';
export { Methods, type Handler } from './methods.ts';
export { uriIn } from './resources/resources.service.ts';
export { MAX_SUBSCRIPTIONS, Subscriptions, type Subscriber } from './resources/subscriptions.ts';
