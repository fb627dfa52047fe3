import { Injectable } from '@nestjs/common';
import { ChangesService, type Tracked } from '@toolway/changes';
import { SettingsService } from '@toolway/settings';
import type { EntityManager } from 'typeorm';
import { ApiTokensService } from './api-tokens.service.ts';
import { KeysService } from './keys.service.ts';
import { Roster } from './roster.ts';
import { TeamsService } from './teams.service.ts';
import { UsersService } from './users.service.ts';

@Injectable()
export class RosterService {
  private readonly tracked: Tracked<Roster>;

  constructor(
    changes: ChangesService,
    private readonly users: UsersService,
    private readonly teams: TeamsService,
    private readonly keys: KeysService,
    private readonly apiTokens: ApiTokensService,
    private readonly settings: SettingsService,
  ) {
    this.tracked = changes.track(new Roster(), (manager) => this.read(manager));
  }

  get current(): Roster {
    return this.tracked.current;
  }

  async read(manager: EntityManager): Promise<Roster> {
    const settings = await this.settings.read(manager);
    return new Roster(
      await this.users.list(manager),
      await this.teams.list(manager),
      await this.keys.list(manager),
      await this.apiTokens.list(manager),
      settings['routing.enableBearerAuth'] ? undefined : settings['routing.anonymousGrant'],
    );
  }
}
