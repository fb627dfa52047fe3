import { Injectable } from '@nestjs/common';
import { can, type Account } from '@toolway/access';
import { MASK } from '@toolway/changes';
import type { JsonObject } from '@toolway/protocol';
import { applyPatch, checkConditions, type Preconditions } from '@toolway/rest';
import { isWebAddress, kept, PARTLY, WHOLLY, type Veil } from '@toolway/servers';
import { SECRET_SETTINGS, SettingsService, type SettingKey, type Settings } from '@toolway/settings';
import type { Configuration } from '../editing/configuration.ts';
import { Edits } from '../editing/edits.ts';
import { grantFormOf, grantOf } from '../editing/grant-form.ts';
import { settingsFormSchema, type SettingsForm, type ShownSettings } from './settings.schema.ts';

const GRANT = 'routing.anonymousGrant';

const veiled = (veil: Veil, key: SettingKey, text: string): string =>
  text && (!key.endsWith('Key') && isWebAddress(text) ? veil.url(text) : MASK);

const mapSecrets = (settings: Record<SettingKey, unknown>, map: (key: SettingKey, text: string) => string) =>
  Object.fromEntries([...SECRET_SETTINGS].map((key) => [key, map(key, settings[key] as string)]));

function formOf(configuration: Configuration, veil: Veil): SettingsForm {
  const { settings } = configuration;
  const secrets = mapSecrets(settings, (key, text) => veiled(veil, key, text));
  return { ...settings, ...secrets, [GRANT]: grantFormOf(settings[GRANT], configuration) };
}

/** The settings as they would be after a patch. A mask keeps its secret, and null brings back a default. */
export function patchedSettings(configuration: Configuration, patch: JsonObject): Settings {
  const form = applyPatch(settingsFormSchema, formOf(configuration, PARTLY), patch);
  const secrets = mapSecrets(form, (key, text) =>
    kept(key, text, configuration.settings[key] as string, (stored) => veiled(PARTLY, key, stored)),
  );
  return { ...form, ...secrets, [GRANT]: grantOf(form[GRANT], configuration, GRANT) };
}

@Injectable()
export class SettingsEditor {
  constructor(
    private readonly edits: Edits,
    private readonly settings: SettingsService,
  ) {}

  get(account: Account): ShownSettings {
    const { current } = this.edits;
    return { ...formOf(current, can(account, 'manage') ? PARTLY : WHOLLY), etag: this.edits.etagOf(current.settings) };
  }

  async update(account: Account, patch: JsonObject, conditions: Preconditions): Promise<ShownSettings> {
    await this.edits.write(account, async ({ change, stored }) => {
      checkConditions(conditions, this.edits.etagOf(stored.settings), 'A setting');
      await this.settings.update(change, patchedSettings(stored, patch));
    });
    return this.get(account);
  }
}
