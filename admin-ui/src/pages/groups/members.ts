import type { CatalogEntry, Group } from '../../api';

export type Member = Group['members'][number];
export type Rule = Group['rules'][number];
export type MemberKind = 'tools' | 'prompts' | 'resources';
/** What a member and a rule have in common. */
export type Selection = Omit<Rule, 'serverTags'>;

export const EVERYTHING: Selection = {
  tools: 'all',
  exceptTools: [],
  readOnly: false,
  prompts: 'all',
  resources: 'all',
};

export const wholeServer = (server: string): Member => ({ server, ...EVERYTHING, tags: {}, pinnedTools: [] });

export const isPattern = (name: string): boolean => name.includes('*');

/** As the hub matches: `*` stands for any text, and every other character for itself. */
export function fits(pattern: string, name: string): boolean {
  const [head = '', ...middle] = pattern.split('*');
  const tail = middle.pop();
  if (tail === undefined) return pattern === name;
  let at = head.length;
  for (const part of middle) {
    const found = name.indexOf(part, at);
    if (found < 0) return false;
    at = found + part.length;
  }
  return name.startsWith(head) && name.endsWith(tail) && at <= name.length - tail.length;
}

export const selectsTool = (tools: Selection['tools'], name: string): boolean =>
  tools === 'all' || tools.some((one) => fits(one, name));

/** What leaves out a tool, even if it is selected. */
export function barOf(
  { exceptTools, readOnly }: Selection,
  tool: Pick<CatalogEntry, 'ownName' | 'readOnly'>,
): 'exceptTools' | 'readOnly' | undefined {
  if (selectsTool(exceptTools, tool.ownName)) return 'exceptTools';
  return readOnly && !tool.readOnly ? 'readOnly' : undefined;
}

/** The place of the first rule whose tags a server has, or -1. */
export const ruleFor = (rules: readonly Rule[], tags: Record<string, string>): number =>
  rules.findIndex(({ serverTags }) => Object.entries(serverTags).every(([name, value]) => tags[name] === value));

/** A tool that is no longer selected cannot stay pinned. */
export function withSelection(member: Member, kind: MemberKind, selection: Member['tools']): Member {
  const next = { ...member, [kind]: selection };
  return { ...next, pinnedTools: next.pinnedTools.filter((name) => selectsTool(next.tools, name)) };
}
