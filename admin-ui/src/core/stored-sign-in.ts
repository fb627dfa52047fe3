import { signal } from '@angular/core';
import type { SignIn } from '../api';

/** Hubs under different paths of one origin share its storage. */
export const SIGN_IN_KEY = `toolway.sign-in${new URL(document.baseURI).pathname.slice(0, -1)}`;

export const readSignIn = (): SignIn | null => JSON.parse(localStorage.getItem(SIGN_IN_KEY) ?? 'null') as SignIn | null;

const current = signal(readSignIn());
addEventListener('storage', () => current.set(readSignIn()));

/** Shared by all tabs, so that signing out of one signs out of all. */
export const signIn = current.asReadonly();

export function storeSignIn(next: SignIn | null): void {
  if (next) localStorage.setItem(SIGN_IN_KEY, JSON.stringify(next));
  else localStorage.removeItem(SIGN_IN_KEY);
  current.set(next);
}
