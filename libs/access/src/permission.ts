import { Reflector } from '@nestjs/core';

export const ROLES = ['admin', 'operator', 'auditor', 'member'] as const;
export type Role = (typeof ROLES)[number];

/** What may be done through the REST API, and by which roles. docs/access.md explains each. */
const HOLDERS = {
  self: ['admin', 'operator', 'auditor', 'member'],
  use: ['admin', 'operator', 'member'],
  observe: ['admin', 'operator', 'auditor'],
  operate: ['admin', 'operator'],
  audit: ['admin', 'auditor'],
  manage: ['admin'],
} as const satisfies Record<string, readonly Role[]>;

export type RolePermission = keyof typeof HOLDERS;

export const PERMISSIONS = Object.keys(HOLDERS) as [RolePermission, ...RolePermission[]];

export const rolesWith = (permission: RolePermission): readonly Role[] => HOLDERS[permission];

/** What all of these roles allow. */
export const permissionsOf = (...roles: Role[]): RolePermission[] =>
  PERMISSIONS.filter((permission) => roles.every((role) => rolesWith(permission).includes(role)));

/** `scrape` is `observe`, or else the metrics token. */
export type RoutePermission = 'public' | 'mcp' | 'scrape' | RolePermission;

/** Who may use a route: anyone, an MCP principal, or a role. The global guard refuses a route that does not say. */
export const Permission = Reflector.createDecorator<RoutePermission>();
