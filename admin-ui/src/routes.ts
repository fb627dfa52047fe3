import type { Routes } from '@angular/router';
import { signedIn } from './core/guards';
import { keepServerAnswer } from './core/server-answer';
import { Unreachable } from './shell/unreachable';

export const routes: Routes = [
  { path: 'sign-in', loadComponent: () => import('./pages/sign-in/sign-in-page') },
  { path: 'sign-in/callback', loadComponent: () => import('./pages/sign-in/sso-callback-page') },
  { path: 'consent/:id', canActivate: [signedIn], loadComponent: () => import('./pages/consent/consent-page') },
  { path: 'connections/callback', canActivate: [keepServerAnswer], children: [] },
  { path: 'unreachable', component: Unreachable },
  { path: '', canActivate: [signedIn], loadChildren: () => import('./shell/shell.routes') },
];
