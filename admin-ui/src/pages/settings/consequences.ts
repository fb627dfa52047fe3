import type { Settings } from '../../api';
import { settingTexts } from './setting-names.texts';
import { texts } from './settings.texts';

/** What an admin should hear before these changes are saved. */
export function* consequencesOf(changes: Partial<Settings>, before: Settings): Generator<string> {
  const isOpen = !(changes['routing.enableBearerAuth'] ?? before['routing.enableBearerAuth']);
  if (isOpen && ('routing.enableBearerAuth' in changes || 'routing.anonymousGrant' in changes)) yield texts.opensUp;
  if (changes['routing.enableGlobalRoute'] === false) yield texts.closesGlobal;
  if (changes['routing.enableGroupNameRoute'] === false) yield texts.closesNames;
  if ('routing.bearerAuthHeaderName' in changes) yield texts.movesKey;
  if ('nameSeparator' in changes || 'maxNameLength' in changes) yield texts.renamesTools;
  if (changes['routing.allowedNetworks']?.length) yield texts.narrowsNetworks;
  for (const name of ['calls.retentionDays', 'audit.retentionDays'] as const) {
    const days = changes[name];
    if (days !== undefined && days < before[name]) yield texts.dropsRecords(settingTexts[name][0], days);
  }
}
