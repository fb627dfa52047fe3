import { groupSchema } from '@toolway/groups';
import { descriptionSchema, isPattern, labelSchema, nameSchema } from '@toolway/servers';
import { modeSchema } from '@toolway/settings';
import type { DeclaredGroup, Section } from '../declarations.ts';
import type { Item } from '../item.ts';
import type { Reading } from './dialect.ts';
import { readSection } from './read-section.ts';
import { textAs } from './text-as.ts';

const RULE_KEYS = Object.keys(groupSchema.shape.rules.unwrap().element.shape);

export function readGroups(section: Item, { findings }: Reading): Section<DeclaredGroup> {
  const mapKeyOf = (item: Item): string | undefined => (typeof item.key === 'string' ? item.key : undefined);
  return readSection(section, findings, {
    noun: 'group',
    itemsOf: () => (section.isMap ? section.fields().values() : section.list()),
    identify: (item) => item.peek('id')?.text() ?? mapKeyOf(item) ?? item.peek('name')?.text(),
    read(item) {
      const mapKey = mapKeyOf(item) && item.check(nameSchema, item.key);
      const name = textAs(nameSchema, item.get('name')) ?? mapKey;
      if (!name) throw item.get('name').fault('is missing');
      const id = textAs(nameSchema, item.get('id')) ?? (mapKey && mapKey !== name ? mapKey : undefined);
      const value = {
        id,
        name,
        description: textAs(descriptionSchema, item.get('description')),
        mode: item.get('mode').parse(modeSchema),
        members: readMembers(item.get('servers')),
        rules: item.get('rules').isUnset ? undefined : item.get('rules').list().map(readRule),
      };
      // No id starts with "$".
      return { key: id ?? `$${name}`, name, value };
    },
  });
}

const readSelector = (item: Item): string[] | undefined => (item.content === 'all' ? undefined : item.texts());

const readSelection = (item: Item) => ({
  exceptTools: item.get('exceptTools').texts(),
  readOnly: item.get('readOnly').boolean(),
  prompts: readSelector(item.get('prompts')),
  resources: readSelector(item.get('resources')),
});

/** For MCPHub a "*" in `tools` is plain text, so to match it as a pattern would grant what its file never did. */
function readMemberTools(member: Item): string[] | undefined {
  const [tools, patterns] = [member.get('tools'), member.get('toolPatterns')];
  if (tools.content === 'all' && !patterns.isUnset) throw patterns.fault('does not go with "tools": "all"');
  const names = readSelector(tools);
  if (names?.some(isPattern))
    tools.remark('has a name with "*", which selects nothing there. Put a pattern in "toolPatterns".');
  if (names === undefined && patterns.isUnset) return undefined;
  return [...(names ?? []).filter((name) => !isPattern(name)), ...(patterns.texts() ?? [])];
}

function readMembers(list: Item): DeclaredGroup['members'] {
  const members = new Map<string, DeclaredGroup['members'][number]>();
  for (const item of list.list()) {
    const member = item.isMap
      ? {
          server: item.get('name').requiredText(),
          alias: textAs(labelSchema, item.get('alias')),
          tools: readMemberTools(item),
          ...readSelection(item),
          tags: item.get('tags').isUnset ? undefined : item.get('tags').textsByName(),
          pinnedTools: item.get('pinnedTools').texts(),
        }
      : { server: item.requiredText() };
    const first = members.get(member.server);
    if (first && JSON.stringify(first) !== JSON.stringify(member)) throw item.fault('lists a server a second time');
    members.set(member.server, member);
  }
  return [...members.values()];
}

/** A rule that says nothing takes in every tool of every server, so nothing in it may be passed over. */
function readRule(rule: Item): NonNullable<DeclaredGroup['rules']>[number] {
  if (!rule.isMap) throw rule.fault('must be an object, in { }');
  const stray = [...rule.fields()].find(([key]) => !RULE_KEYS.includes(key))?.[1];
  if (stray) throw stray.fault(`is no key of a rule, which takes ${RULE_KEYS.join(', ')}`);
  const tags = rule.get('serverTags');
  const blank = [...tags.fields().values()].find(({ content }) => content === null);
  if (blank) throw blank.fault('must be text');
  return { serverTags: tags.textsByName(), tools: readSelector(rule.get('tools')), ...readSelection(rule) };
}
