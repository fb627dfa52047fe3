import type { ShownGroup } from '@toolway/admin-api';
import { Option, type Command } from 'commander';
import { define, defineOnHub, onHub, type Family } from '../define.ts';
import { CommandError, EXIT } from '../failure.ts';
import { pathOf, type HubClient } from '../hub/hub-client.ts';
import { repeated, splitAt } from '../input/values.ts';
import { printFacts } from '../output/table.ts';
import { tell } from '../output/terminal.ts';
import { Collection, type ChangeOptions } from './collection.ts';

type Member = Pick<ShownGroup['members'][number], 'server' | 'tools'>;

interface Options extends ChangeOptions {
  name?: string;
  description?: string;
  mode?: string;
  server?: string[];
  addServer?: string[];
  removeServer?: string[];
}

const GROUPS = new Collection<ShownGroup>('group', {
  name: ({ name }) => name,
  mode: ({ mode }) => mode,
  tools: ({ toolCount }) => toolCount,
  servers: ({ members }) => members.map(({ server }) => server).join(', '),
});

function printGroup({ name, id, description, mode, members, toolCount, problems }: ShownGroup): void {
  const lines = members.map(
    ({ server, tools }) => `${server}: ${tools === 'all' ? 'all tools' : tools.join(', ') || 'no tools'}`,
  );
  printFacts({
    Name: name,
    Id: id,
    Description: description,
    Mode: mode,
    Servers: lines.join('\n') || 'none',
    Tools: toolCount,
    Problems: problems.join('\n'),
  });
}

/** From `server`, or `server=tool,tool`. */
function memberOf(text: string): Member {
  const [server, tools] = splitAt(text, '=') ?? [text];
  return { server, tools: tools?.split(',').flatMap((tool) => tool.trim() || []) ?? 'all' };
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

function done(options: Options, group: ShownGroup, what: string): void {
  GROUPS.done(options, group, group.name, what);
  for (const problem of group.problems) tell(problem);
}

async function add(hub: HubClient, options: Options, name: string): Promise<void> {
  const body = { name, description: options.description, mode: options.mode, members: options.server?.map(memberOf) };
  done(options, await hub.call<ShownGroup>('POST', 'groups', { body }), 'was added');
}

async function set(hub: HubClient, options: Options, group: string): Promise<void> {
  const { name, description, mode, addServer, removeServer, patch } = options;
  const before = await hub.get<ShownGroup>(pathOf('groups', group));
  const members =
    (addServer ?? removeServer) && changedMembers(before, addServer?.map(memberOf) ?? [], removeServer ?? []);
  const fields = { name, description, mode, members };
  done(options, await GROUPS.patch(hub, group, fields, patch, { etag: before.etag }), 'was changed');
}

const addGroupOptions = (command: Command): Command =>
  command
    .option('-d, --description <text>', 'what it is for')
    .addOption(new Option('--mode <mode>', 'how its endpoint offers tools').choices(['all', 'smart', 'browse']));

export const groups: Family = (program) => {
  const adding = 'groups add dev --server github --server files=read_file,list_directory';
  const changing = 'groups set dev --add-server wiki --remove-server github';
  const family = define(program, 'groups', 'manage groups: selections of tools, each with an endpoint', [
    adding,
    changing,
  ]);
  GROUPS.defineList(family);
  GROUPS.defineShow(family, printGroup);
  addGroupOptions(defineOnHub(family, 'add <name>', 'add a group', [adding]))
    .option('--server <server>', 'a member; with =TOOL,TOOL only those (repeatable)', repeated)
    .action(onHub(add));
  addGroupOptions(GROUPS.defineSet(family, [changing]))
    .option('--add-server <server>', 'add a member, or with =TOOL,TOOL choose its tools (repeatable)', repeated)
    .option('--remove-server <server>', 'take a member out (repeatable)', repeated)
    .action(onHub(set));
  GROUPS.defineRemove(family, { mayBeInUse: true });
};
