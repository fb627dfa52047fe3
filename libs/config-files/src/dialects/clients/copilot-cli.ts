import { bareVariables } from '../placeholders.ts';
import { someTypeIs, usualEntries } from '../shapes.ts';
import { clientDialect } from './client.ts';

export const copilotCli = clientDialect({
  id: 'copilot-cli',
  name: 'Copilot CLI',
  recognises: (root) => someTypeIs(root, 'local') || usualEntries(root).some((entry) => entry.peek('tools')?.isList),
  habits: { timeoutUnit: 'milliseconds', rewrite: bareVariables },
});
