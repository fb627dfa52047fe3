import { inject } from '@angular/core';
import { RedirectCommand, Router, type CanActivateFn } from '@angular/router';
import { Session, type Permission } from './session';
import { signIn } from './stored-sign-in';

export const signedIn: CanActivateFn = async (_route, { url }) => {
  const [session, router] = [inject(Session), inject(Router)];
  const toSignIn = (more?: object) =>
    router.createUrlTree(['/sign-in'], { queryParams: { returnTo: url === '/' ? undefined : url, ...more } });
  if (!signIn()) return toSignIn();
  if (session.account()) return true;
  try {
    await session.readAccount();
    return true;
  } catch {
    if (!signIn()) return toSignIn({ ended: true });
    return new RedirectCommand(router.parseUrl('/unreachable'), { browserUrl: url });
  }
};

/** The address stays as it was asked for, so that it can be passed on to someone who may open it. */
export const needs =
  (permission: Permission): CanActivateFn =>
  (_route, { url }) =>
    inject(Session).can(permission) || new RedirectCommand(inject(Router).parseUrl('/forbidden'), { browserUrl: url });
