import { Injectable } from '@nestjs/common';
import { ChangesService, type Tracked } from '@toolway/changes';
import { DEFAULT_SETTINGS, type SettingKey } from '@toolway/settings';
import { DataSource, type EntityManager } from 'typeorm';
import { NOTHING_APPLIED, type AppliedContent, type AppliedEntry } from './applied-content.ts';
import { Stores } from './stores.ts';

export interface Stated {
  readonly serverIds: ReadonlySet<string>;
  readonly groupIds: ReadonlySet<string>;
  readonly settings: readonly SettingKey[];
}

const idsOf = (entries: readonly AppliedEntry<unknown>[]): Set<string> =>
  new Set(entries.flatMap(({ id, inheritedFrom }) => (inheritedFrom === undefined ? id : [])));

const statedIn = ({ servers, groups, settings }: AppliedContent): Stated => ({
  serverIds: idsOf(servers),
  groupIds: idsOf(groups),
  // A later release may have applied settings that this one does not know.
  settings: Object.keys(settings).filter((key): key is SettingKey => key in DEFAULT_SETTINGS),
});

/** What the config file stated when it was last applied. A replica that lacks the file knows it too. */
@Injectable()
export class FollowedFile {
  private readonly tracked: Tracked<{ stated: Stated }>;

  constructor(
    changes: ChangesService,
    private readonly stores: Stores,
    private readonly dataSource: DataSource,
  ) {
    this.tracked = changes.track({ stated: statedIn(NOTHING_APPLIED) }, async (manager) => ({
      stated: await this.read(manager),
    }));
  }

  get stated(): Stated {
    return this.tracked.current.stated;
  }

  /** A file that comes to state what the hub has already makes no revision, and so no reload. */
  async refresh(): Promise<void> {
    const { current } = this.tracked;
    current.stated = await this.read(this.dataSource.manager);
  }

  private async read(manager: EntityManager): Promise<Stated> {
    return statedIn((await this.stores.followed(manager)).content);
  }
}
