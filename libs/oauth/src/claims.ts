export type Claims = Readonly<Record<string, unknown>>;

/** By its whole name, which may hold dots, or else by a path such as `realm_access.roles`. */
export function claimAt(claims: Claims, name: string): unknown {
  if (Object.hasOwn(claims, name)) return claims[name];
  return name.split('.').reduce<unknown>((within, key) => (within as Claims | null | undefined)?.[key], claims);
}

export function textAt(claims: Claims, name: string): string | undefined {
  const value = claimAt(claims, name);
  return typeof value === 'string' && value !== '' ? value : undefined;
}

/** A list, or one text. Scopes come as one text with spaces. */
export function groupsAt(claims: Claims, name: string): string[] {
  const value = claimAt(claims, name);
  if (typeof value === 'string') return /^(scope|scp)$/.test(name) ? value.split(' ') : [value];
  return Array.isArray(value) ? value.filter((one) => typeof one === 'string') : [];
}
