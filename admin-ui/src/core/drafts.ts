import { DestroyRef, inject } from '@angular/core';

const drafts = new Set<() => boolean>();

/** Whether anything on the page has been typed and not saved. */
export const hasDraft = (): boolean => [...drafts].some((isUnsaved) => isUnsaved());

/** While `isUnsaved` holds, the end of the sign-in does not close the page. Needs an injection context. */
export function keepDraft(isUnsaved: () => boolean): void {
  drafts.add(isUnsaved);
  inject(DestroyRef).onDestroy(() => drafts.delete(isUnsaved));
}
