import type { Settings } from '../../api';
import { settingTexts } from './setting-names.texts';
import { texts } from './settings.texts';

const ROLE_GROUPS = ['sso.adminGroups', 'sso.operatorGroups', 'sso.auditorGroups'] as const;

const lacksPasswords = (settings: Settings): boolean => settings['sso.enabled'] && !settings['signIn.passwords'];
const lacksProvider = (settings: Settings): boolean =>
  settings['sso.enabled'] && !(settings['sso.issuer'] && settings['sso.clientId']);
const admitsAll = (settings: Settings): boolean =>
  settings['sso.enabled'] && settings['sso.createUsers'] && settings['sso.allowedGroups'].length === 0;
const mapsRoles = (settings: Settings): boolean =>
  settings['sso.enabled'] && ROLE_GROUPS.some((name) => settings[name].length > 0);

function* ofIdentity(changes: Partial<Settings>, before: Settings): Generator<string> {
  const begins = (holds: (settings: Settings) => boolean): boolean =>
    holds({ ...before, ...changes }) && !holds(before);
  if (begins(lacksProvider)) yield texts.lacksProvider;
  if (begins(lacksPasswords)) yield texts.closesPasswords;
  if (begins(admitsAll)) yield texts.admitsAll;
  if (begins(mapsRoles)) yield texts.mapsRoles;
  if (changes['sso.enabled'] === false) yield texts.closesSso;
  if (before['sso.enabled'] && before['sso.issuer'] && ('sso.issuer' in changes || 'sso.subjectClaim' in changes))
    yield texts.losesIdentities;
  if (changes['oauthServer.enabled'] === false) yield texts.closesOAuth;
  if (changes['tokenIssuer.enabled'] === false) yield texts.closesIssuer;
}

/** What an admin should hear before these changes are saved. */
export function* consequencesOf(changes: Partial<Settings>, before: Settings): Generator<string> {
  const isOpen = !(changes['routing.enableBearerAuth'] ?? before['routing.enableBearerAuth']);
  if (isOpen && ('routing.enableBearerAuth' in changes || 'routing.anonymousGrant' in changes)) yield texts.opensUp;
  if (changes['routing.enableGlobalRoute'] === false) yield texts.closesGlobal;
  if (changes['routing.enableGroupNameRoute'] === false) yield texts.closesNames;
  if ('routing.bearerAuthHeaderName' in changes) yield texts.movesKey;
  if ('nameSeparator' in changes || 'maxNameLength' in changes) yield texts.renamesTools;
  if (changes['routing.allowedNetworks']?.length) yield texts.narrowsNetworks;
  yield* ofIdentity(changes, before);
  for (const name of ['calls.retentionDays', 'audit.retentionDays'] as const) {
    const days = changes[name];
    if (days !== undefined && days < before[name]) yield texts.dropsRecords(settingTexts[name][0], days);
  }
}
