import { DestroyRef, inject } from '@angular/core';
import type { CanDeactivateFn } from '@angular/router';
import { keepDraft } from '../core/drafts';
import { Session } from '../core/session';
import { defineTexts } from '../core/texts';
import { Confirmation } from './confirmation';

const texts = defineTexts(
  { heading: 'Leave without saving?', lost: 'What you have changed on this page will be lost.', leave: 'Leave' },
  { heading: '不保存就离开？', lost: '你在此页面所做的更改将会丢失。', leave: '离开' },
);

export interface Editor {
  mayLeave: () => Promise<boolean>;
}

/** An editor's `mayLeave`, which also guards the closing of the tab. Needs an injection context. */
export function guardChanges(hasChanges: () => boolean): Editor['mayLeave'] {
  const [session, confirmation] = [inject(Session), inject(Confirmation)];
  keepDraft(hasChanges);
  const warn = (event: Event): void => {
    if (hasChanges()) event.preventDefault();
  };
  addEventListener('beforeunload', warn);
  inject(DestroyRef).onDestroy(() => removeEventListener('beforeunload', warn));
  return async () =>
    !hasChanges() ||
    !session.account() ||
    confirmation.ask({ heading: texts.heading, consequences: [texts.lost], action: texts.leave });
}

export const whenSaved: CanDeactivateFn<Editor> = (editor) => editor.mayLeave();
