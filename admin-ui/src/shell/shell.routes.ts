import { inject } from '@angular/core';
import { Router, type CanActivateFn, type Route, type Routes } from '@angular/router';
import { listCalls } from '../api';
import { needs } from '../core/guards';
import { Session, type Permission } from '../core/session';
import { whenSaved } from '../kit/unsaved-changes';
import { DeadEnd } from './dead-end';
import { Shell } from './shell';

/** An admin of a hub that has seen no call is walked through the first steps. */
const toStartPage: CanActivateFn = async () => {
  const [session, router] = [inject(Session), inject(Router)];
  if (!session.can('observe')) return router.parseUrl('/endpoints');
  const isNew = session.can('manage') && (await listCalls({ query: { limit: 1 } })).items.length === 0;
  return router.parseUrl(isNew ? '/start' : '/overview');
};

const page = (path: string, permission: Permission, loadComponent: Route['loadComponent'], more?: Route): Route => ({
  path,
  canActivate: [needs(permission)],
  loadComponent,
  ...more,
});

const EDITOR: Route = { canDeactivate: [whenSaved] };

const pages: Routes = [
  { path: '', pathMatch: 'full', canActivate: [toStartPage], children: [] },
  page('start', 'manage', () => import('../pages/start/start-page')),
  page('overview', 'observe', () => import('../pages/overview/overview-page')),
  page('servers', 'observe', () => import('../pages/servers/servers-page')),
  page('servers/new', 'manage', () => import('../pages/servers/edit/server-editor-page'), EDITOR),
  page('servers/import', 'manage', () => import('../pages/servers/import/import-page'), EDITOR),
  page('servers/registry', 'manage', () => import('../pages/servers/registry/registry-page')),
  page('servers/registry/entry', 'manage', () => import('../pages/servers/registry/entry-page'), EDITOR),
  page('servers/:ref/edit', 'manage', () => import('../pages/servers/edit/server-editor-page'), EDITOR),
  {
    path: 'servers/:ref',
    canActivate: [needs('observe')],
    loadChildren: () => import('../pages/servers/detail/server.routes'),
  },
  page('review', 'observe', () => import('../pages/review/review-page')),
  page('groups', 'observe', () => import('../pages/groups/groups-page')),
  page('groups/new', 'manage', () => import('../pages/groups/group-editor-page'), EDITOR),
  page('groups/:ref', 'observe', () => import('../pages/groups/group-page')),
  page('groups/:ref/edit', 'manage', () => import('../pages/groups/group-editor-page'), EDITOR),
  { path: 'tools', loadChildren: () => import('../pages/tools/tools.routes') },
  page('endpoints', 'self', () => import('../pages/endpoints/endpoints-page')),
  page('endpoints/fit', 'self', () => import('../pages/endpoints/fit/fit-page')),
  page('connections', 'use', () => import('../pages/connections/connections-page')),
  page('keys', 'self', () => import('../pages/access/keys/keys-page')),
  page('authorizations', 'self', () => import('../pages/access/clients/authorizations-page')),
  page('authorizations/clients', 'audit', () => import('../pages/access/clients/oauth-clients-page')),
  page('users', 'audit', () => import('../pages/access/users/users-page')),
  page('teams', 'audit', () => import('../pages/access/teams/teams-page')),
  page('tokens', 'self', () => import('../pages/access/tokens/tokens-page')),
  page('view-as', 'audit', () => import('../pages/access/view-as/view-as-page')),
  page('calls', 'observe', () => import('../pages/activity/calls-page')),
  page('audit', 'audit', () => import('../pages/activity/audit-page')),
  page('log', 'operate', () => import('../pages/activity/hub-log-page')),
  page('settings', 'observe', () => import('../pages/settings/settings-page'), EDITOR),
  page('account', 'self', () => import('../pages/account/account-page')),
  { path: 'forbidden', component: DeadEnd, data: { cause: 'forbidden' } },
  { path: '**', component: DeadEnd, data: { cause: 'notFound' } },
];

export default [{ path: '', component: Shell, children: pages }] satisfies Routes;
