import type { Routes } from '@angular/router';
import { ToolsPage } from './tools-page';

const catalog = (path: string, kind: string) => ({
  path,
  data: { listed: kind },
  loadComponent: () => import('./catalog-list'),
});

export default [
  {
    path: '',
    component: ToolsPage,
    children: [
      catalog('', 'tools'),
      catalog('prompts', 'prompts'),
      catalog('resources', 'resources'),
      catalog('templates', 'resourceTemplates'),
      { path: 'search', loadComponent: () => import('./search-trial') },
      { path: 'playground', loadComponent: () => import('./playground/playground') },
    ],
  },
] satisfies Routes;
