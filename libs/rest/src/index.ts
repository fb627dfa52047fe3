export { exportQuery, sendExport, EXPORT_TYPES } from './export.ts';
export { applyPatch, patchOf } from './merge-patch.ts';
export { API_ROOT, Created, Operation, Resource } from './operation.ts';
export { cursorOf, listQuery, pageOf, pageSchema, readCursor, type ListQuery, type Page } from './paging.ts';
export { checkConditions, Conditional, Conditions, type Preconditions } from './preconditions.ts';
export { problemOf, problemSchema } from './problem.ts';
export { flag, queryText, Ref, wholeNumber } from './query.ts';
export { readBody, readBytes } from './read-body.ts';
export { BodyText, SignedIn, type RestRequest } from './rest-request.ts';
