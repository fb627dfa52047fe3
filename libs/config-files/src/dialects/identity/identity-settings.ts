import { DEFAULT_SETTINGS, type SettingKey } from '@toolway/settings';
import type { Item } from '../../item.ts';
import type { Reading } from '../dialect.ts';
import type { SettingsReader } from '../settings-reader.ts';
import { readBetterAuth } from './better-auth.ts';
import { readExternalProvider } from './external-provider.ts';
import { readOAuthServer } from './oauth-server.ts';

/** Each is a way into the hub, with a switch `enabled` and settings that say for whom. */
export const WAYS_IN = ['sso', 'oauthServer', 'tokenIssuer'] as const;
type Way = (typeof WAYS_IN)[number];

const keysOf = (way: Way): SettingKey[] =>
  (Object.keys(DEFAULT_SETTINGS) as SettingKey[]).filter((key) => key.startsWith(`${way}.`));

/** Reads MCPHub's sections into those of our settings that the file does not state itself. */
export function readIdentitySettings(systemConfig: Item, settings: SettingsReader, reading: Reading): void {
  const sections = {
    sso: [systemConfig.peek('auth')?.peek('betterAuth'), readBetterAuth],
    oauthServer: [systemConfig.peek('oauthServer'), readOAuthServer],
    tokenIssuer: [systemConfig.peek('oauth'), readExternalProvider],
  } as const;
  for (const way of WAYS_IN) {
    const [section, read] = sections[way];
    if (section?.isMap) {
      section.ask().parent?.ask();
      settings.guarded(section, keysOf(way), () => read(section, settings, reading));
    }
    holdTogether(way, systemConfig, settings, reading);
  }
}

/** Applied without the one that is faulty, such as `sso.allowedGroups`, the others could let in more than is meant. */
function holdTogether(way: Way, systemConfig: Item, { values, held }: SettingsReader, { findings }: Reading): void {
  const keys = keysOf(way);
  if (!keys.some((key) => held.has(key)) || values.get(`${way}.enabled`) === false) return;
  if (keys.some((key) => values.has(key))) {
    findings.note(systemConfig, `All settings under ${way} stay as they are until the faulty one is mended.`);
  }
  for (const key of keys) {
    values.delete(key);
    held.add(key);
  }
}
