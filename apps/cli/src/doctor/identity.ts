import type { Settings } from '@toolway/settings';
import type { HubClient } from '../hub/hub-client.ts';
import { Refusal } from '../hub/refusal.ts';
import { failure, failureIn, ok, warning, type Finding } from './finding.ts';

const SSO = 'Single sign-on';
const WAY_BACK = "On the hub's machine, `toolway settings set signIn.passwords true` turns them on.";

const NEEDS = [
  [SSO, 'sso.enabled', ['sso.issuer', 'sso.clientId']],
  ['Token issuer', 'tokenIssuer.enabled', ['tokenIssuer.issuer']],
] as const;

/** What is turned on without the settings that it needs. */
export const incompleteIn = (settings: Settings, finding = failure): Finding[] =>
  NEEDS.flatMap(([check, key, needed]) => {
    const lacking = needed.filter((one) => settings[one] === '').join(' and ');
    if (!settings[key] || !lacking) return [];
    return finding(check, `It is turned on without ${lacking}.`, `Set ${lacking}, or turn ${key} off.`);
  });

/** To begin a sign-in stores nothing, and makes the hub read the provider's metadata unless it has lately. */
async function tryProvider(hub: HubClient, issuer: string): Promise<Finding> {
  try {
    await hub.call('POST', 'auth/sso/start');
    return ok(SSO, `with ${issuer}`);
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    return failureIn(SSO, error.message, 'Check the settings under sso, and that the provider runs.');
  }
}

function checkPasswords(isSsoOn: boolean, sso: Finding | undefined): Finding {
  if (!isSsoOn) {
    const detail = 'signIn.passwords is off, but passwords work all the same while single sign-on is off too.';
    return warning('Passwords', detail, 'Turn on sso.enabled, or signIn.passwords.');
  }
  if (sso?.outcome === 'ok') return ok('Passwords', `off. ${WAY_BACK}`);
  return failure('Passwords', 'They are off and single sign-on does not work, so nobody can sign in.', WAY_BACK);
}

export async function checkIdentity(hub: HubClient): Promise<Finding[]> {
  const settings = await hub.get<Settings>('settings');
  const findings = incompleteIn(settings);
  const sso = (): Finding | undefined => findings.find(({ check }) => check === SSO);
  if (settings['sso.enabled'] && !sso()) findings.push(await tryProvider(hub, settings['sso.issuer']));
  if (!settings['signIn.passwords']) findings.push(checkPasswords(settings['sso.enabled'], sso()));
  return findings;
}
