// MCPHub's `systemConfig.oauthServer`, whose `enabled` is ours too.
import { isDeepStrictEqual } from 'node:util';
import { settingsSchema } from '@toolway/settings';
import { z } from 'zod';
import type { Item } from '../../item.ts';
import type { SettingsReader } from '../settings-reader.ts';

const LIFETIMES = [
  ['accessTokenLifetime', 'oauthServer.accessTokenLifetimeMs'],
  ['refreshTokenLifetime', 'oauthServer.refreshTokenLifetimeMs'],
] as const;
const SECONDS_RULE = 'must be a number of seconds, from 1 to ten years';
const secondsSchema = z
  .int(SECONDS_RULE)
  .transform((seconds) => seconds * 1000)
  .refine((ms) => settingsSchema.shape['oauthServer.accessTokenLifetimeMs'].safeParse(ms).success, SECONDS_RULE);

/** The two ways by which a client that no admin has added may ask for a token. */
const SELF_SERVICE = ['oauthServer.dynamicRegistration', 'oauthServer.metadataDocuments'] as const;
const GRANT_TYPES = ['authorization_code', 'refresh_token'];

/** With what MCPHub writes into every file, which needs no remark. */
const WITHOUT_EQUAL = [
  ['authorizationCodeLifetime', 300, 'is not acted on: a code lasts five minutes, and can be used once.'],
  ['requireState', false, 'is not acted on: the hub always demands PKCE, which guards against the same.'],
  ['allowedScopes', ['read', 'write'], "is not acted on: a token has its user's grants, so narrow those instead."],
] as const;

export function readOAuthServer(section: Item, settings: SettingsReader): void {
  for (const [name, key] of LIFETIMES) settings.fill(key, section.get(name), (item) => item.parse(secondsSchema));
  for (const [name, usual, remark] of WITHOUT_EQUAL) {
    const item = section.get(name).dismiss();
    if (!isDeepStrictEqual(item.value, usual)) item.remark(remark);
  }
  settings.guarded(section, SELF_SERVICE, () => {
    const registration = section.peek('dynamicRegistration')?.isMap ? section.get('dynamicRegistration') : undefined;
    const restriction = restrictionIn(section, registration);
    restriction?.remark(
      'is obeyed by letting no client register itself. Add each client with `toolway oauth-clients add`.',
    );
    const isEnabled = registration?.get('enabled').boolean();
    const isOpen = restriction ? false : isEnabled;
    if (isOpen !== undefined) settings.fill(SELF_SERVICE[0], section, () => isOpen);
    if (isOpen === false) settings.fill(SELF_SERVICE[1], section, () => false);
  });
}

/** The first key that admits fewer clients than the hub's registration would. */
function restrictionIn(section: Item, registration: Item | undefined): Item | undefined {
  const demands = [section.get('requireClientSecret'), registration?.get('requiresAuthentication')];
  const grantTypes = registration?.get('allowedGrantTypes');
  const allowed = grantTypes?.texts() ?? GRANT_TYPES;
  const isNarrower = GRANT_TYPES.some((type) => !allowed.includes(type));
  return demands.filter((item) => item?.boolean())[0] ?? (isNarrower ? grantTypes : undefined);
}
