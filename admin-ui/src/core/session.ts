import { effect, inject, Injectable, signal, untracked } from '@angular/core';
import { Router, type Params } from '@angular/router';
import { getAccount, logout, type Account, type SignIn } from '../api';
import { hasDraft } from './drafts';
import { signIn, storeSignIn } from './stored-sign-in';

export type Permission = Account['permissions'][number];

/** Who is signed in, and what their role allows. The hub checks each request itself. */
@Injectable({ providedIn: 'root' })
export class Session {
  private readonly router = inject(Router);
  private readonly known = signal<Account | undefined>(undefined);
  private readonly suspended = signal(false);
  readonly account = this.known.asReadonly();
  /** The sign-in has ended over a draft, and the page waits for the same user to come back. */
  readonly isSuspended = this.suspended.asReadonly();

  constructor() {
    effect(() => {
      if (signIn() || !untracked(this.known)) return;
      untracked(() => (hasDraft() ? this.suspended.set(true) : void this.leave()));
    });
  }

  can(permission: Permission): boolean {
    return this.account()?.permissions.includes(permission) ?? false;
  }

  async readAccount(): Promise<void> {
    const account = await getAccount();
    if (this.isSuspended() && !signIn()) return;
    this.known.set(account);
    this.suspended.set(false);
  }

  async enter(given: SignIn): Promise<void> {
    storeSignIn(given);
    await this.readAccount();
  }

  /** The tokens leave this browser even if the hub cannot be told. */
  async signOut(returnTo?: string): Promise<void> {
    await logout().catch(() => undefined);
    storeSignIn(null);
    await this.toSignIn({ returnTo });
  }

  /** For the sign-in page, which leads back to this address. */
  leave(): Promise<boolean> {
    const returnTo = this.router.currentNavigation()?.extractedUrl.toString() ?? this.router.url;
    return this.toSignIn({ returnTo, ended: true });
  }

  private toSignIn(queryParams: Params): Promise<boolean> {
    this.known.set(undefined);
    this.suspended.set(false);
    return this.router.navigate(['/sign-in'], { queryParams });
  }
}
