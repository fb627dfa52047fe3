import { Injectable } from '@nestjs/common';
import { can, invalid, type Account } from '@toolway/access';
import { Networks } from '@toolway/auth';
import { MASK } from '@toolway/changes';
import { FollowedFile } from '@toolway/config-files';
import { Environment } from '@toolway/environment';
import type { JsonObject } from '@toolway/protocol';
import { applyPatch, checkConditions, type Preconditions } from '@toolway/rest';
import { isWebAddress, kept, PARTLY, WHOLLY, type Veil } from '@toolway/servers';
import {
  DEFAULT_SETTINGS,
  locksOn,
  SECRET_SETTINGS,
  SettingsService,
  type SettingKey,
  type Settings,
  type SettingsInForce,
} from '@toolway/settings';
import type { Configuration } from '../editing/configuration.ts';
import { Edits } from '../editing/edits.ts';
import { grantFormOf, grantOf } from '../editing/grant-form.ts';
import { settingsFormSchema, type SettingsForm, type SettingSources, type ShownSettings } from './settings.schema.ts';

const GRANT = 'routing.anonymousGrant';
const NETWORKS = 'routing.allowedNetworks';

const veiled = (veil: Veil, key: SettingKey, text: string): string =>
  text && (!key.endsWith('Key') && isWebAddress(text) ? veil.url(text) : MASK);

const mapSecrets = (settings: Record<SettingKey, unknown>, map: (key: SettingKey, text: string) => string) =>
  Object.fromEntries([...SECRET_SETTINGS].map((key) => [key, map(key, settings[key] as string)]));

function formOf<Given extends SettingsInForce>(settings: Given, configuration: Configuration, veil: Veil) {
  const secrets = mapSecrets(settings, (key, text) => veiled(veil, key, text));
  return { ...settings, ...secrets, [GRANT]: grantFormOf(settings[GRANT], configuration) };
}

/** A mask keeps its secret, and null brings back a default. */
function patchedSettings(configuration: Configuration, patch: JsonObject): Settings {
  const form = applyPatch<SettingsForm>(
    settingsFormSchema,
    formOf(configuration.settings, configuration, PARTLY),
    patch,
  );
  const secrets = mapSecrets(form, (key, text) =>
    kept(key, text, configuration.settings[key] as string, (stored) => veiled(PARTLY, key, stored)),
  );
  return { ...form, ...secrets, [GRANT]: grantOf(form[GRANT], configuration, GRANT) };
}

/** The command on the hub's machine is exempt from these networks, and so may set any. */
function refuseLockout({ actor: { kind, source = '' } }: Account, allowed: readonly string[]): void {
  if (kind === 'local' || allowed.length === 0 || new Networks(allowed).has(source)) return;
  throw invalid([{ field: NETWORKS, detail: `would lock out your own address, ${source}. Add it` }]);
}

@Injectable()
export class SettingsEditor {
  constructor(
    private readonly edits: Edits,
    private readonly settings: SettingsService,
    private readonly environment: Environment,
    private readonly file: FollowedFile,
  ) {}

  get(account: Account): ShownSettings {
    const { current } = this.edits;
    const { inForce } = locksOn(current.settings, this.environment);
    const veil = can(account, 'manage') ? PARTLY : WHOLLY;
    return { ...formOf(inForce, current, veil), etag: this.edits.etagOf(current.settings) };
  }

  sources(): SettingSources {
    return {
      locked: locksOn(this.settings.current, this.environment).variables,
      inFile: [...this.file.stated.settings],
      defaults: settingsFormSchema.parse({}),
    };
  }

  /** What would be stored after a patch. A variable's value that is sent back is not, as it would outlast the variable. */
  patched(configuration: Configuration, patch: JsonObject): Settings {
    const { variables, inForce } = locksOn(configuration.settings, this.environment);
    const shown = formOf(inForce, configuration, PARTLY);
    const wanted = (key: SettingKey): unknown => patch[key] ?? DEFAULT_SETTINGS[key];
    const isEcho = (key: SettingKey): boolean =>
      key in variables && (wanted(key) === shown[key] || wanted(key) === inForce[key]);
    const changed = (Object.keys(patch) as SettingKey[]).filter((key) => !isEcho(key));

    const asked = { ...configuration.settings, ...Object.fromEntries(changed.map((key) => [key, wanted(key)])) };
    const outcome = locksOn(asked, this.environment).inForce;
    const faults = changed
      .filter((key) => key in variables && outcome[key] !== asked[key])
      .map((field) => ({
        field,
        detail: `is set by the variable ${variables[field]}. Change that, and restart the hub`,
      }));
    if (faults.length > 0) throw invalid(faults);
    return patchedSettings(configuration, Object.fromEntries(changed.map((key) => [key, patch[key]])));
  }

  async update(account: Account, patch: JsonObject, conditions: Preconditions): Promise<ShownSettings> {
    await this.edits.write(account, async ({ change, stored }) => {
      checkConditions(conditions, this.edits.etagOf(stored.settings), 'A setting');
      const settings = this.patched(stored, patch);
      if (NETWORKS in patch) refuseLockout(account, settings[NETWORKS]);
      await this.settings.update(change, settings);
    });
    return this.get(account);
  }
}
