export { runHub } from './run-hub.ts';
