import type { Permission } from '../core/session';
import type { IconName } from '../kit/icon';
import { texts } from './shell.texts';

interface Section {
  heading?: string;
  links: { path: string; label: string; icon: IconName; needs: Permission }[];
}

export const sections = (): Section[] => [
  { links: [{ path: '/overview', label: texts.overview, icon: 'overview', needs: 'observe' }] },
  {
    heading: texts.catalog,
    links: [
      { path: '/servers', label: texts.servers, icon: 'server', needs: 'observe' },
      { path: '/review', label: texts.review, icon: 'review', needs: 'observe' },
      { path: '/groups', label: texts.groups, icon: 'group', needs: 'observe' },
      { path: '/tools', label: texts.tools, icon: 'tool', needs: 'self' },
      { path: '/endpoints', label: texts.endpoints, icon: 'endpoint', needs: 'self' },
      { path: '/connections', label: texts.myConnections, icon: 'connection', needs: 'use' },
    ],
  },
  {
    heading: texts.access,
    links: [
      { path: '/keys', label: texts.keys, icon: 'key', needs: 'self' },
      { path: '/authorizations', label: texts.authorizedClients, icon: 'authorization', needs: 'self' },
      { path: '/users', label: texts.users, icon: 'user', needs: 'audit' },
      { path: '/teams', label: texts.teams, icon: 'team', needs: 'audit' },
      { path: '/tokens', label: texts.apiTokens, icon: 'token', needs: 'self' },
      { path: '/view-as', label: texts.viewAs, icon: 'view', needs: 'audit' },
    ],
  },
  {
    heading: texts.activity,
    links: [
      { path: '/calls', label: texts.calls, icon: 'activity', needs: 'observe' },
      { path: '/audit', label: texts.audit, icon: 'audit', needs: 'audit' },
      { path: '/log', label: texts.hubLog, icon: 'log', needs: 'operate' },
    ],
  },
  { links: [{ path: '/settings', label: texts.settings, icon: 'settings', needs: 'observe' }] },
];
