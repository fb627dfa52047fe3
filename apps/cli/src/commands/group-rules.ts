// A group's rule as one line: clauses between semicolons, such as `tag env=prod; tools get_*,list_*; read-only`.
import type { ShownGroup } from '@toolway/admin-api';
import { InvalidArgumentError } from 'commander';
import { splitAt } from '../input/values.ts';

export type Rule = ShownGroup['rules'][number];
type Selection = Omit<Rule, 'serverTags'>;

const LISTS = new Map<string, 'tools' | 'exceptTools' | 'prompts' | 'resources'>([
  ['tools', 'tools'],
  ['except', 'exceptTools'],
  ['prompts', 'prompts'],
  ['resources', 'resources'],
]);

export const namesIn = (text: string): string[] => text.split(',').flatMap((name) => name.trim() || []);

/** For a flag that may be repeated. */
export function withRule(text: string, earlier: Partial<Rule>[] = []): Partial<Rule>[] {
  const clauses = text.split(';').flatMap((clause) => clause.trim() || []);
  const tags = new Map<string, string>();
  const selection: Partial<Selection> = {};
  for (const clause of clauses) {
    const [word, rest = ''] = splitAt(clause, ' ') ?? [clause];
    const [tag, list] = [word === 'tag' ? splitAt(rest.trim(), '=') : undefined, LISTS.get(word)];
    if (tag ? tags.has(tag[0]) : list && selection[list])
      throw new InvalidArgumentError(`"${clause}" repeats an earlier clause.`);
    if (tag) tags.set(...tag);
    else if (list) selection[list] = namesIn(rest);
    else if (clause === 'read-only') selection.readOnly = true;
    else if (clause !== 'all servers')
      throw new InvalidArgumentError(
        `"${clause}" is none of: tag NAME=VALUE, all servers, tools A,B, except A,B, prompts A,B, resources A,B, read-only.`,
      );
  }
  if (clauses.includes('all servers') === tags.size > 0)
    throw new InvalidArgumentError('It must have either "tag NAME=VALUE" or "all servers".');
  return [...earlier, { serverTags: Object.fromEntries(tags), ...selection }];
}

export function selectionText({ tools, exceptTools, readOnly, prompts, resources }: Selection): string {
  const only = (noun: string, names: 'all' | string[]): string[] =>
    names === 'all' ? [] : [names.length > 0 ? `${noun} ${names.join(', ')}` : `no ${noun}`];
  return [
    tools === 'all' ? 'all tools' : tools.join(', ') || 'no tools',
    ...(exceptTools.length > 0 ? only('except', exceptTools) : []),
    ...(readOnly ? ['read-only'] : []),
    ...only('prompts', prompts),
    ...only('resources', resources),
  ].join('; ');
}
