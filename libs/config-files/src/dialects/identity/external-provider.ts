// MCPHub's `systemConfig.oauth`: a provider whose tokens it accepts. Our own two settings there are not read here.
import { settingsSchema } from '@toolway/settings';
import type { Item } from '../../item.ts';
import type { Reading } from '../dialect.ts';
import { usedText } from '../expanded-text.ts';
import type { SettingsReader } from '../settings-reader.ts';
import { readScopes } from './scopes.ts';

const KEYS = ['enabled', 'issuerUrl', 'scopesSupported', 'verifyAccessToken', 'clients'];
/** They describe the provider to clients, which the hub sends to the provider's own metadata. */
const MOOT_KEYS = ['baseUrl', 'serviceDocumentationUrl', 'endpoints'];
const { shape } = settingsSchema;

export function readExternalProvider(section: Item, settings: SettingsReader, { findings, variables }: Reading): void {
  const enabled = section.get('enabled');
  for (const key of MOOT_KEYS) section.get(key).dismiss();
  if (enabled.boolean() !== true || settings.states('tokenIssuer.issuer')) {
    for (const key of KEYS) section.get(key).dismiss();
    if (enabled.content === true) enabled.remark('is not acted on, as tokenIssuer.issuer is set.');
    return;
  }
  const issuer = section.get('issuerUrl');
  if (issuer.isUnset) throw issuer.fault('is missing');
  settings.fill('tokenIssuer.issuer', issuer, (item) =>
    item.check(shape['tokenIssuer.issuer'], usedText(item, variables)),
  );
  settings.fill('tokenIssuer.scopes', section.get('scopesSupported'), (item) =>
    item.check(shape['tokenIssuer.scopes'], readScopes(item)),
  );

  const [verifier, clients] = [section.get('verifyAccessToken').dismiss(), section.get('clients').dismiss()];
  const unmet = [
    ...(verifier.get('endpoint').isUnset ? [] : ['asks no endpoint about a token']),
    ...(clients.list().length === 0 ? [] : ['takes the tokens of any client']),
  ];
  const reach = 'A token must be a JWT, and reaches what the teams do whose "providerGroups" it has.';
  if (unmet.length > 0 && !settings.states('tokenIssuer.enabled')) {
    const remedy = 'If a check of signature, issuer and audience is enough, turn on tokenIssuer.enabled.';
    findings.note(
      enabled,
      `The tokens of ${section.path} are not accepted, as the hub ${unmet.join(' and ')}. ${remedy} ${reach}`,
    );
    return;
  }
  settings.fill('tokenIssuer.enabled', enabled, () => true);
  findings.note(enabled, `${section.path} is read as the settings under tokenIssuer. ${reach}`);
}
