import type { Routes } from '@angular/router';
import { signedIn } from './core/guards';
import { Unreachable } from './shell/unreachable';

export const routes: Routes = [
  { path: 'sign-in', loadComponent: () => import('./pages/sign-in/sign-in-page') },
  { path: 'unreachable', component: Unreachable },
  { path: '', canActivate: [signedIn], loadChildren: () => import('./shell/shell.routes') },
];
