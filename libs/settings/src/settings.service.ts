import { isDeepStrictEqual } from 'node:util';
import { Injectable } from '@nestjs/common';
import { validated } from '@toolway/access';
import { ChangesService, MASK, type Change, type Tracked } from '@toolway/changes';
import { Secrets } from '@toolway/database';
import type { EntityManager } from 'typeorm';
import { SettingEntity } from './setting.entity.ts';
import {
  DEFAULT_SETTINGS,
  SECRET_SETTINGS,
  settingsSchema,
  type SettingKey,
  type Settings,
} from './settings.schema.ts';

@Injectable()
export class SettingsService {
  private readonly tracked: Tracked<Settings>;

  constructor(
    changes: ChangesService,
    private readonly secrets: Secrets,
  ) {
    this.tracked = changes.track(DEFAULT_SETTINGS, (manager) => this.read(manager));
  }

  get current(): Settings {
    return this.tracked.current;
  }

  async read(manager: EntityManager): Promise<Settings> {
    // A replica of a later release may have stored settings that this one does not know.
    const rows = (await manager.find(SettingEntity)).filter(({ key }) => key in DEFAULT_SETTINGS);
    const stored = rows.map(({ key, value }): [string, unknown] => [key, JSON.parse(this.secrets.open(value))]);
    return { ...DEFAULT_SETTINGS, ...Object.fromEntries(stored) };
  }

  /** Changes the settings that `patch` names. `undefined` returns one to its default. */
  async update(change: Change, patch: Partial<Settings>): Promise<void> {
    const before = await this.read(change.manager);
    const after = validated(settingsSchema, { ...before, ...patch });
    for (const key of Object.keys(patch) as SettingKey[]) {
      if (isDeepStrictEqual(before[key], after[key])) continue;
      if (isDeepStrictEqual(after[key], DEFAULT_SETTINGS[key])) await change.manager.delete(SettingEntity, { key });
      else
        await change.manager.upsert(SettingEntity, { key, value: this.secrets.seal(JSON.stringify(after[key])) }, [
          'key',
        ]);

      const shown = (settings: Settings): object => ({ value: SECRET_SETTINGS.has(key) ? MASK : settings[key] });
      change.audit({
        action: 'setting.update',
        targetId: null,
        targetName: key,
        before: shown(before),
        after: shown(after),
      });
    }
  }
}
