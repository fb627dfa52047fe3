import type { ShownTeam } from '@toolway/admin-api';
import { Option } from 'commander';
import { define, defineOnHub, onHub, type Family } from '../define.ts';
import { CommandError, EXIT } from '../failure.ts';
import { pathOf, type HubClient } from '../hub/hub-client.ts';
import { repeated } from '../input/values.ts';
import { printFacts } from '../output/table.ts';
import { Collection, type ChangeOptions } from './collection.ts';
import { addGrantOptions, grantIn, grantText, type GrantOptions } from './grants.ts';

interface Options extends ChangeOptions, GrantOptions {
  name?: string;
  description?: string;
  member?: string[];
  addMember?: string[];
  removeMember?: string[];
  providerGroup?: string[];
  /** False with --no-provider-groups. */
  providerGroups?: boolean;
}

const TEAMS = new Collection<ShownTeam>('team', {
  name: ({ name }) => name,
  members: ({ members }) => members.length,
  grant: ({ grant }) => grantText(grant),
  description: ({ description }) => description,
});

const printTeam = ({ name, description, members, providerGroups, grant }: ShownTeam): void =>
  printFacts({
    Name: name,
    Description: description,
    Members: members.join(', ') || 'none',
    'Provider groups': providerGroups.join(', '),
    Grant: grantText(grant),
  });

const PROVIDER_GROUP = [
  '--provider-group <name>',
  "the identity provider's group whose users are its members (repeatable)",
  repeated,
] as const;

async function add(hub: HubClient, options: Options, name: string): Promise<void> {
  const { description, member: members, providerGroup: providerGroups } = options;
  const body = { name, description, members, providerGroups, grant: grantIn(options) };
  TEAMS.done(options, await hub.call<ShownTeam>('POST', 'teams', { body }), name, 'was added');
}

async function set(hub: HubClient, options: Options, team: string): Promise<void> {
  const { name, description, addMember = [], removeMember = [], patch } = options;
  const { members: before, etag } = await hub.get<ShownTeam>(pathOf('teams', team));
  const stranger = removeMember.find((one) => !before.includes(one));
  if (stranger !== undefined) throw new CommandError(`"${stranger}" is not in the team "${team}".`, EXIT.notFound);
  const members =
    addMember.length + removeMember.length > 0
      ? [...new Set([...before.filter((one) => !removeMember.includes(one)), ...addMember])]
      : undefined;
  const providerGroups = options.providerGroups === false ? [] : options.providerGroup;
  const fields = { name, description, members, providerGroups, grant: grantIn(options) };
  TEAMS.done(options, await TEAMS.patch(hub, team, fields, patch, { etag }), team, 'was changed');
}

export const teams: Family = (program) => {
  const adding = 'teams add platform --member ann --member bo --group dev';
  const changing = 'teams set platform --add-member cy --remove-member bo';
  const family = define(program, 'teams', 'manage teams, whose members share a grant', [adding, changing]);
  TEAMS.defineList(family);
  TEAMS.defineShow(family, printTeam);
  addGrantOptions(defineOnHub(family, 'add <name>', 'add a team', [adding]))
    .option('-d, --description <text>', 'what it is for')
    .option('--member <user>', 'a member (repeatable)', repeated)
    .option(...PROVIDER_GROUP)
    .action(onHub(add));
  addGrantOptions(TEAMS.defineSet(family, [changing]))
    .option('-d, --description <text>', 'what it is for')
    .option('--add-member <user>', 'add a member (repeatable)', repeated)
    .option('--remove-member <user>', 'take a member out (repeatable)', repeated)
    .option(...PROVIDER_GROUP)
    .addOption(new Option('--no-provider-groups', 'keep its members by hand').conflicts('providerGroup'))
    .action(onHub(set));
  TEAMS.defineRemove(family, { mayBeInUse: true });
};
