import { effect, inject, Injectable, signal, untracked } from '@angular/core';
import { Router } from '@angular/router';
import { getAccount, logout, type Account, type SignIn } from '../api';
import { signIn, storeSignIn } from './stored-sign-in';

export type Permission = Account['permissions'][number];

/** Who is signed in, and what their role allows. The hub checks each request itself. */
@Injectable({ providedIn: 'root' })
export class Session {
  private readonly router = inject(Router);
  private readonly known = signal<Account | undefined>(undefined);
  readonly account = this.known.asReadonly();

  constructor() {
    effect(() => {
      if (signIn() || !untracked(this.known)) return;
      this.known.set(undefined);
      const returnTo = untracked(this.router.currentNavigation)?.extractedUrl.toString() ?? this.router.url;
      void this.router.navigate(['/sign-in'], { queryParams: { returnTo, ended: true } });
    });
  }

  can(permission: Permission): boolean {
    return this.account()?.permissions.includes(permission) ?? false;
  }

  async readAccount(): Promise<void> {
    this.known.set(await getAccount());
  }

  async enter(given: SignIn): Promise<void> {
    storeSignIn(given);
    await this.readAccount();
  }

  /** The tokens leave this browser even if the hub cannot be told. */
  async signOut(returnTo?: string): Promise<void> {
    await logout().catch(() => undefined);
    this.known.set(undefined);
    storeSignIn(null);
    await this.router.navigate(['/sign-in'], { queryParams: { returnTo } });
  }
}
