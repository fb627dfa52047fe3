import type { Group } from '../../api';

export type Member = Group['members'][number];
export type MemberKind = 'tools' | 'prompts' | 'resources';

export const wholeServer = (server: string): Member => ({
  server,
  tools: 'all',
  exceptTools: [],
  readOnly: false,
  prompts: 'all',
  resources: 'all',
  tags: {},
  pinnedTools: [],
});

export const toggled = (names: readonly string[], name: string): string[] =>
  names.includes(name) ? names.filter((one) => one !== name) : [...names, name];

/** A tool that is no longer selected cannot stay pinned. */
export function withSelection(member: Member, kind: MemberKind, selection: Member['tools']): Member {
  const next = { ...member, [kind]: selection };
  const { tools, pinnedTools } = next;
  return { ...next, pinnedTools: pinnedTools.filter((name) => tools === 'all' || tools.includes(name)) };
}
