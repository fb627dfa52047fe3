// MCPHub's `systemConfig.auth.betterAuth`. It takes a provider's client from variables, and lets others overrule the file.
import type { Variables } from '@toolway/environment';
import { settingsSchema } from '@toolway/settings';
import { z } from 'zod';
import type { Item } from '../../item.ts';
import type { Reading } from '../dialect.ts';
import { usedText } from '../expanded-text.ts';
import type { SettingsReader } from '../settings-reader.ts';
import { issuerOf } from './issuer.ts';
import { readScopes } from './scopes.ts';

const GOOGLE_ISSUER = 'https://accounts.google.com';
/** The hub has one provider, and takes the first of these. */
const PROVIDERS = ['oidc', 'google'];
const { shape } = settingsSchema;

const switchIn = (variables: Variables, name: string): boolean | undefined =>
  z.stringbool().safeParse(variables[`BETTER_AUTH_${name}`]?.trim()).data;

export function readBetterAuth(section: Item, settings: SettingsReader, reading: Reading): void {
  const { findings, variables } = reading;
  if (settings.states('sso.issuer')) {
    section.remark('is not acted on, as sso.issuer is set.');
    return;
  }
  if (section.get('enabled').boolean() === false || switchIn(variables, 'ENABLED') === false)
    return void section.dismiss();

  section.get('basePath');
  const origins = section.get('trustedOrigins');
  if (origins.list().length > 0) origins.remark('is not acted on. Set PUBLIC_URL, or TOOLWAY_ALLOWED_ORIGINS.');
  const mayNotCreate = section.get('disableAutoCreate').boolean();
  const provider = chosenAmong(section.get('providers'), variables);
  if (!provider) return;

  readProvider(provider, settings, variables);
  const createsUsers = mayNotCreate === false && switchIn(variables, 'DISABLE_AUTO_CREATE') !== true;
  if (mayNotCreate !== undefined) settings.fill('sso.createUsers', section, () => createsUsers);
  if (!settings.states('sso.clientId')) {
    const remedy = `Set the variables ${variablesOf(provider).join(' and ')}, or the settings sso.clientId, sso.clientSecret and sso.enabled.`;
    findings.note(provider, `Single sign-on is not turned on, as ${provider.path} has no client id. ${remedy}`);
    return;
  }
  settings.fill('sso.enabled', provider, () => true);
  const newcomers =
    settings.values.get('sso.createUsers') !== true
      ? 'Nobody else gets in before sso.createUsers is turned on.'
      : provider.key === 'google' && !settings.states('sso.allowedGroups')
        ? 'Any other Google account becomes a user, unless sso.groupsClaim is "hd" and sso.allowedGroups has your domain.'
        : 'Anyone else whom the provider admits becomes a user.';
  findings.note(
    provider,
    `${provider.path} is read as the settings under sso. Allow the redirect address that ends in /sign-in/callback at the provider, and have each user link their identity in the console. ${newcomers}`,
  );
}

/** Only one that the file turns on: variables such as GOOGLE_CLIENT_ID may be there for a server. */
function chosenAmong(providers: Item, variables: Variables): Item | undefined {
  const isOn = (provider: Item): boolean => {
    const isOverruled = switchIn(variables, `${String(provider.key).toUpperCase()}_ENABLED`) === false;
    if (provider.get('enabled').boolean() === true && !isOverruled) return true;
    provider.dismiss();
    return false;
  };
  const github = providers.get('github');
  if (isOn(github)) github.remark('is not acted on: single sign-on needs OpenID Connect, which GitHub does not offer.');
  const [chosen, other] = PROVIDERS.map((name) => providers.get(name)).filter(isOn);
  other?.remark('is not acted on: the hub has one provider, and takes "oidc".');
  return chosen;
}

const variablesOf = ({ key }: Item): [id: string, secret: string] => [
  `${String(key).toUpperCase()}_CLIENT_ID`,
  `${String(key).toUpperCase()}_CLIENT_SECRET`,
];

function readProvider(provider: Item, settings: SettingsReader, variables: Variables): void {
  const fill = (key: keyof typeof shape, value: unknown, item = provider): void => {
    if (value) settings.fill(key, provider, () => item.check<unknown>(shape[key], value));
  };
  // A secret in the hub's variables belongs to the client that they name, and to no other.
  const [id, secret] = variablesOf(provider).map((name) => variables[name]?.trim());
  const statedId = usedText(provider.get('clientId'), variables);
  const isFromVariables = Boolean(id) && statedId === undefined && !settings.states('sso.clientId');
  fill('sso.clientId', statedId ?? id);
  fill('sso.clientSecret', usedText(provider.get('clientSecret'), variables) ?? (isFromVariables && secret));
  if (provider.key === 'google') {
    fill('sso.name', 'Google');
    fill('sso.issuer', GOOGLE_ISSUER);
    return;
  }

  // The hub needs no name for its one provider, and always uses PKCE.
  for (const key of ['providerId', 'pkce']) provider.get(key);
  const discovery = provider.get('discoveryUrl');
  const address =
    usedText(discovery, variables) ?? (variables.BETTER_AUTH_OIDC_DISCOVERY_URL || variables.OIDC_DISCOVERY_URL);
  if (!address) throw discovery.fault('is missing');
  const issuer = issuerOf(address.trim());
  if (!issuer) throw discovery.fault('must end in /.well-known/openid-configuration, or else sso.issuer must be set');
  const [scopes, prompt] = [provider.get('scopes'), provider.get('prompt')];
  fill('sso.issuer', issuer, discovery);
  if (readScopes(scopes)?.length) fill('sso.scopes', readScopes(scopes), scopes);
  fill('sso.prompt', prompt.text(), prompt);
}
