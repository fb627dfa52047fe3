import { settingsSchema, type SettingKey } from '@toolway/settings';
import type { Item } from '../item.ts';
import type { Reading } from './dialect.ts';
import { readReach } from './access-sections.ts';
import { usedText } from './expanded-text.ts';
import { readIdentitySettings } from './identity/identity-settings.ts';
import { readNetworks } from './networks.ts';
import { SettingsReader } from './settings-reader.ts';

const KEYS = Object.keys(settingsSchema.shape) as SettingKey[];
const UNITS = ['', 'k', 'm', 'g'];

/** The names that later releases of MCPHub give to settings under `smartRouting`. */
export const RESPELLED = [
  ['llmProviderBaseUrl', 'smartRouting.openaiApiBaseUrl'],
  ['llmProviderApiKey', 'smartRouting.openaiApiKey'],
  ['embeddingModel', 'smartRouting.openaiApiEmbeddingModel'],
] as const;
/** The settings that may hold a `${VARIABLE}`. */
export const EXPANDED =
  /^(smartRouting\.(openaiApi|azureOpenai)|sso\.client|registry\.token|(sso|tokenIssuer)\.issuer)/;

/** Finds each setting by its dotted path, whether the file nests it or writes the dots in one key. */
export function readSystemConfig(systemConfig: Item, reading: Reading): SettingsReader {
  const { findings } = reading;
  const settings = new SettingsReader(findings);
  const keysBelow = (prefix: string): SettingKey[] => KEYS.filter((key) => key.startsWith(prefix));
  const walk = (branch: Item, prefix: string): void =>
    settings.guarded(branch, keysBelow(prefix), () => {
      for (const [name, item] of branch.ask().fields()) {
        const key = KEYS.find((one) => one === prefix + name);
        // MCPHub has an object there.
        if (key === 'oauthServer.dynamicRegistration' && prefix !== '' && item.isMap) continue;
        // Its default is an address, so an empty one says something: that there is no registry.
        if (key === 'registry.url' && item.content === '') settings.values.set(key, '');
        else if (key) settings.set(key, item, () => valueOf(key, item, reading));
        else if (keysBelow(`${prefix}${name}.`).length > 0) walk(item, `${prefix}${name}.`);
      }
    });

  // MCPHub's name for the setting. Ours is read later, and so wins.
  const bodyLimit = systemConfig.peek('routing')?.peek('jsonBodyLimit')?.ask();
  if (bodyLimit) {
    const key = 'limits.requestBytes';
    settings.set(key, bodyLimit, () => bodyLimit.check(settingsSchema.shape[key], bytesIn(bodyLimit)));
  }
  walk(systemConfig, '');
  for (const [name, key] of RESPELLED) {
    const item = systemConfig.peek('smartRouting')?.peek(name);
    if (item) settings.set(key, item, () => valueOf(key, item, reading));
  }
  readIdentitySettings(systemConfig, settings, reading);

  // Turned on without its grant, anonymous access would reach every server.
  if (settings.held.has('routing.anonymousGrant') && settings.values.get('routing.enableBearerAuth') === false) {
    settings.values.delete('routing.enableBearerAuth');
    settings.held.add('routing.enableBearerAuth');
    findings.note(systemConfig, 'routing.enableBearerAuth stays as it is until routing.anonymousGrant is mended.');
  }
  // The token would go to whichever registry the hub has now.
  if (settings.held.has('registry.url') && settings.values.delete('registry.token')) {
    settings.held.add('registry.token');
    findings.note(systemConfig, 'registry.token stays as it is until registry.url is mended.');
  }
  return settings;
}

function valueOf(key: SettingKey, item: Item, { findings, variables }: Reading): unknown {
  if (key === 'routing.allowedNetworks') return readNetworks(item, findings);
  if (key === 'routing.anonymousGrant') {
    // The plan turns these names into ids.
    const { all, groups, servers } = readReach(item.ask());
    return { all, groupIds: groups, serverIds: servers };
  }
  const schema = settingsSchema.shape[key];
  return EXPANDED.test(key)
    ? item.check<unknown>(schema, usedText(item.ask(), variables))
    : item.parse<unknown>(schema);
}

function bytesIn(item: Item): number {
  const [, amount, unit = ''] =
    /^(\d+(?:\.\d+)?) *(?:([kmg])i?)?b?$/.exec(item.requiredText().trim().toLowerCase()) ?? [];
  if (amount === undefined) throw item.fault('must be a size such as "16mb"');
  return Math.floor(Number(amount) * 1024 ** UNITS.indexOf(unit));
}
