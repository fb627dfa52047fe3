import type { Routes } from '@angular/router';
import { needs } from '../../../core/guards';
import { ServerPage } from './server-page';

const catalog = (kind: string) => ({ path: kind, data: { kind }, loadComponent: () => import('./catalog-tab') });

export default [
  {
    path: '',
    component: ServerPage,
    children: [
      { path: '', loadComponent: () => import('./instances-tab') },
      ...['tools', 'prompts', 'resources', 'resourceTemplates'].map(catalog),
      { path: 'history', loadComponent: () => import('./history-tab') },
      { path: 'logs', canActivate: [needs('operate')], loadComponent: () => import('./log-tab') },
    ],
  },
] satisfies Routes;
