import { signal } from '@angular/core';
import { decodeJwt } from 'jose/jwt/decode';
import type { SignIn } from '../api';

/** Hubs under different paths of one origin share its storage. */
export const SIGN_IN_KEY = `toolway.sign-in${new URL(document.baseURI).pathname.slice(0, -1)}`;

/** Whom this tab acts for: the first user it finds, until someone signs in here. */
let userId: string | undefined;

const userIdOf = ({ token }: SignIn): string | undefined => decodeJwt(token).sub;

/** Another user's counts as none, or they would take over this tab's page and what was typed into it. */
export function readSignIn(): SignIn | null {
  const stored = JSON.parse(localStorage.getItem(SIGN_IN_KEY) ?? 'null') as SignIn | null;
  if (!stored) return null;
  userId ??= userIdOf(stored);
  return userIdOf(stored) === userId ? stored : null;
}

const current = signal(readSignIn());
addEventListener('storage', () => current.set(readSignIn()));

/** Shared by all tabs, so that signing out of one signs out of all. */
export const signIn = current.asReadonly();

export function storeSignIn(next: SignIn | null): void {
  if (next) {
    userId = userIdOf(next);
    localStorage.setItem(SIGN_IN_KEY, JSON.stringify(next));
  } else localStorage.removeItem(SIGN_IN_KEY);
  current.set(next);
}
