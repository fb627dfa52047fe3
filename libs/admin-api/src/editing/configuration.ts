import { Injectable } from '@nestjs/common';
import { RosterService, type ApiToken, type Key, type Roster, type Team, type User } from '@toolway/auth';
import { GroupsService, type Group } from '@toolway/groups';
import { ServersService, type Server } from '@toolway/servers';
import { SettingsService, type Settings } from '@toolway/settings';
import type { EntityManager } from 'typeorm';
import { Names } from './names.ts';

/** All that admins define, at one revision. */
export interface Configuration {
  readonly servers: Names<Server>;
  readonly groups: Names<Group>;
  readonly users: Names<User>;
  readonly teams: Names<Team>;
  readonly keys: Names<Key>;
  readonly apiTokens: Names<ApiToken>;
  readonly roster: Roster;
  readonly settings: Settings;
}

const byName = ({ name }: { name: string }): string => name;

const ownerIn =
  (roster: Roster) =>
  ({ ownerId }: Key | ApiToken): string | undefined =>
    ownerId === null ? undefined : roster.user(ownerId)?.username;

const assemble = (
  servers: readonly Server[],
  groups: readonly Group[],
  roster: Roster,
  settings: Settings,
): Configuration => ({
  servers: new Names('server', servers, byName),
  groups: new Names('group', groups, byName),
  users: new Names('user', roster.users, ({ username }) => username),
  teams: new Names('team', roster.teams, byName),
  keys: new Names('key', roster.keys, byName, ({ ownerId }) => ownerId === null, ownerIn(roster)),
  apiTokens: new Names('token', roster.apiTokens, byName, undefined, ownerIn(roster)),
  roster,
  settings,
});

@Injectable()
export class ConfigurationService {
  private held: Configuration | undefined;

  constructor(
    private readonly servers: ServersService,
    private readonly groups: GroupsService,
    private readonly roster: RosterService,
    private readonly settings: SettingsService,
  ) {}

  /** Each revision has a roster of its own. */
  get current(): Configuration {
    const { servers, groups, roster, settings } = this;
    if (this.held?.roster === roster.current) return this.held;
    return (this.held = assemble(servers.current, groups.current, roster.current, settings.current));
  }

  /** As a change finds it, which on a replica may be ahead of `current`. */
  async read(manager: EntityManager): Promise<Configuration> {
    return assemble(
      await this.servers.list(manager),
      await this.groups.list(manager),
      await this.roster.read(manager),
      await this.settings.read(manager),
    );
  }
}
