import type { ShownGroup } from '@toolway/admin-api';
import { Option, type Command } from 'commander';
import { define, defineOnHub, onHub, type Family } from '../define.ts';
import { CommandError, EXIT, usageError } from '../failure.ts';
import { pathOf, type HubClient } from '../hub/hub-client.ts';
import { repeated, splitAt, wholeNumber } from '../input/values.ts';
import { printFacts } from '../output/table.ts';
import { tell } from '../output/terminal.ts';
import { pairsText } from '../output/words.ts';
import { Collection, type ChangeOptions } from './collection.ts';
import { namesIn, selectionText, withRule, type Rule } from './group-rules.ts';

type Member = Partial<ShownGroup['members'][number]> & { server: string };

interface Options extends ChangeOptions {
  name?: string;
  description?: string;
  mode?: string;
  server?: string[];
  addServer?: string[];
  removeServer?: string[];
  exceptTools?: string[];
  readOnly?: string[];
  notReadOnly?: string[];
  rule?: Partial<Rule>[];
  addRule?: Partial<Rule>[];
  removeRule?: number[];
}

const GROUPS = new Collection<ShownGroup>('group', {
  name: ({ name }) => name,
  mode: ({ mode }) => mode,
  tools: ({ toolCount }) => toolCount,
  servers: ({ members, ruledServers }) => [...members, ...ruledServers].map(({ server }) => server).join(', '),
});

function printGroup(group: ShownGroup): void {
  const { name, id, description, mode, members, rules, ruledServers, toolCount, problems } = group;
  const lines = members.map((member) => `${member.server}: ${selectionText(member)}`);
  const ruleLines = rules.map((rule, at) => {
    const taken = ruledServers.flatMap((one) => (one.rule === at ? one.server : [])).join(', ') || 'none';
    const tags = pairsText(rule.serverTags);
    return `${at + 1}. ${tags ? `servers with ${tags}` : 'all servers'} (now ${taken}): ${selectionText(rule)}`;
  });
  printFacts({
    Name: name,
    Id: id,
    Description: description,
    Mode: mode,
    Servers: lines.join('\n') || (rules.length > 0 ? undefined : 'none'),
    Rules: ruleLines.join('\n'),
    Tools: toolCount,
    Problems: problems.join('\n'),
  });
}

/** From `server`, or `server=tool,tool`. */
function memberOf(text: string): Member {
  const [server, tools] = splitAt(text, '=') ?? [text];
  return { server, tools: tools === undefined ? 'all' : namesIn(tools) };
}

/** A server that is there already keeps its place, alias and tags, and takes the new tools. */
function changedMembers({ name, members }: ShownGroup, added: Member[], removed: string[]): Member[] {
  const byServer = new Map<string, Member>(members.map((member) => [member.server, member]));
  for (const server of removed) {
    if (!byServer.delete(server)) throw new CommandError(`"${server}" is not in the group "${name}".`, EXIT.notFound);
  }
  for (const member of added) byServer.set(member.server, { ...byServer.get(member.server), ...member });
  return [...byServer.values()];
}

/** With what the flags leave out of each. */
function narrowed(members: Member[], { exceptTools: except = [], readOnly = [], notReadOnly = [] }: Options): Member[] {
  const byServer = new Map(members.map((member) => [member.server, member]));
  const change = (server: string, fields: Partial<Member>): void => {
    const member = byServer.get(server);
    if (!member) throw new CommandError(`"${server}" is not a named member of the group.`, EXIT.notFound);
    byServer.set(server, { ...member, ...fields });
  };
  const exceptions = new Map<string, string[]>();
  for (const text of except) {
    const [server, tools = ''] = splitAt(text, '=') ?? [];
    if (server === undefined) throw usageError('--except-tools takes SERVER=TOOL,TOOL.');
    exceptions.set(server, [...(exceptions.get(server) ?? []), ...namesIn(tools)]);
  }
  for (const [server, exceptTools] of exceptions) change(server, { exceptTools });
  for (const server of notReadOnly) change(server, { readOnly: false });
  for (const server of readOnly) change(server, { readOnly: true });
  return members.map((member) => byServer.get(member.server) ?? member);
}

/** `removed` counts from 1, as the rules are shown. */
function changedRules({ name, rules }: ShownGroup, added: Partial<Rule>[] = [], removed: number[] = []) {
  const absent = removed.find((number) => number > rules.length);
  if (absent) throw new CommandError(`The group "${name}" has no rule ${absent}.`, EXIT.notFound);
  return [...rules.filter((_, at) => !removed.includes(at + 1)), ...added];
}

function done(options: Options, group: ShownGroup, what: string): void {
  GROUPS.done(options, group, group.name, what);
  for (const problem of group.problems) tell(problem);
}

async function add(hub: HubClient, options: Options, name: string): Promise<void> {
  const { description, mode, server = [], rule: rules } = options;
  const body = { name, description, mode, members: narrowed(server.map(memberOf), options), rules };
  done(options, await hub.call<ShownGroup>('POST', 'groups', { body }), 'was added');
}

async function set(hub: HubClient, options: Options, group: string): Promise<void> {
  const { name, description, mode, addServer, removeServer, addRule, removeRule, patch } = options;
  const before = await hub.get<ShownGroup>(pathOf('groups', group));
  const members =
    (addServer ?? removeServer ?? options.exceptTools ?? options.readOnly ?? options.notReadOnly) &&
    narrowed(changedMembers(before, addServer?.map(memberOf) ?? [], removeServer ?? []), options);
  const rules = (addRule ?? removeRule) && changedRules(before, addRule, removeRule);
  const fields = { name, description, mode, members, rules };
  done(options, await GROUPS.patch(hub, group, fields, patch, { etag: before.etag }), 'was changed');
}

const addGroupOptions = (command: Command): Command =>
  command
    .option('-d, --description <text>', 'what it is for')
    .addOption(new Option('--mode <mode>', 'how its endpoint offers tools').choices(['all', 'smart', 'browse']))
    .option(
      '--except-tools <server=tools>',
      "a member's tools to leave out; * stands for any text (repeatable)",
      repeated,
    )
    .option('--read-only <server>', "only this member's read-only tools (repeatable)", repeated);

const RULE_HELP = 'clauses between ";": tag NAME=VALUE or all servers, tools A,B, except A,B, read-only (repeatable)';

export const groups: Family = (program) => {
  const adding = 'groups add dev --server github --server files=read_file,list_directory';
  const changing = 'groups set dev --add-server wiki --remove-server github';
  const ruling = "groups add safe --rule 'tag env=prod; tools get_*,list_*; read-only'";
  const family = define(program, 'groups', 'manage groups: selections of tools, each with an endpoint', [
    adding,
    changing,
    ruling,
  ]);
  GROUPS.defineList(family);
  GROUPS.defineShow(family, printGroup);
  addGroupOptions(defineOnHub(family, 'add <name>', 'add a group', [adding, ruling]))
    .option(
      '--server <server>',
      'a member; with =TOOL,TOOL only those, in which * stands for any text (repeatable)',
      repeated,
    )
    .option('--rule <rule>', `take servers in by a rule, of ${RULE_HELP}`, withRule)
    .action(onHub(add));
  addGroupOptions(GROUPS.defineSet(family, [changing]))
    .option('--add-server <server>', 'add a member, or with =TOOL,TOOL choose its tools (repeatable)', repeated)
    .option('--remove-server <server>', 'take a member out (repeatable)', repeated)
    .option('--not-read-only <server>', 'undo --read-only (repeatable)', repeated)
    .option('--add-rule <rule>', `add a rule at the end, of ${RULE_HELP}`, withRule)
    .option(
      '--remove-rule <number>',
      'take out the rule that `groups show` numbers so (repeatable)',
      (text: string, earlier: number[] | undefined) => [...(earlier ?? []), wholeNumber(1, 100)(text)],
    )
    .action(onHub(set));
  GROUPS.defineRemove(family, { mayBeInUse: true });
};
