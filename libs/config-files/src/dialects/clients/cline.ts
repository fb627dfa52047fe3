import { someEntryHas, someTypeIs } from '../shapes.ts';
import { clientDialect } from './client.ts';

export const cline = clientDialect({
  id: 'cline',
  name: 'Cline',
  recognises: (root) => someEntryHas(root, 'autoApprove', 'transportType') || someTypeIs(root, 'streamableHttp'),
  habits: { timeoutUnit: 'seconds' },
});

/** A fork of Cline. */
export const rooCode = clientDialect({
  id: 'roo-code',
  name: 'Roo Code',
  recognises: (root) => someEntryHas(root, 'alwaysAllow', 'watchPaths'),
  habits: { timeoutUnit: 'seconds' },
});
