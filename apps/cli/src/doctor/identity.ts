import type { ShownUser } from '@toolway/admin-api';
import type { Settings } from '@toolway/settings';
import type { HubClient } from '../hub/hub-client.ts';
import { causeOf, Refusal } from '../hub/refusal.ts';
import { readText, send } from '../hub/send.ts';
import { failure, failureIn, ok, warning, type Finding } from './finding.ts';

const [SSO, ISSUER] = ['Single sign-on', 'Token issuer'];
const ISSUER_MS = 10_000;
const WAY_BACK = "On the hub's machine, `toolway settings set signIn.passwords true` turns them on.";

const NEEDS = [
  [SSO, 'sso.enabled', ['sso.issuer', 'sso.clientId']],
  [ISSUER, 'tokenIssuer.enabled', ['tokenIssuer.issuer']],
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

/** The hub reads it only for a token, and then tells only that token's holder. This machine may not reach what it does. */
async function tryIssuer(issuer: string): Promise<Finding> {
  const remedy = 'Check the setting tokenIssuer.issuer, which must be the "iss" of its tokens to the letter.';
  const signal = AbortSignal.timeout(ISSUER_MS);
  const fetchFn = async (url: string | URL): Promise<Response> => {
    const response = await send({ url: String(url) }, { path: '', headers: { accept: 'application/json' }, signal });
    return new Response(await readText(response), { status: response.status });
  };
  const { discoverAuthorizationServerMetadata } = await import('@modelcontextprotocol/client');
  try {
    const metadata = await discoverAuthorizationServerMetadata(issuer, { fetchFn, skipIssuerValidation: true });
    if (!metadata?.jwks_uri) return failure(ISSUER, `${issuer} publishes no metadata with a "jwks_uri".`, remedy);
    if (metadata.issuer !== issuer) return failure(ISSUER, `${issuer} calls itself ${metadata.issuer}.`, remedy);
    return ok(ISSUER, issuer);
  } catch (error) {
    return warning(ISSUER, `The metadata of ${issuer} cannot be read from here (${causeOf(error)}).`, remedy);
  }
}

/** Nothing if this token may not list the users, or the database is away. */
async function checkAdmins(hub: HubClient, settings: Settings): Promise<Finding[]> {
  const hasSso = settings['sso.enabled'];
  const hasPasswords = settings['signIn.passwords'] || !hasSso;
  let admins: ShownUser[];
  try {
    admins = await hub.list('users', { role: 'admin', enabled: true });
  } catch (error) {
    if (error instanceof Refusal) return [];
    throw error;
  }
  const names = admins
    .filter(({ identity, hasPassword }) => (hasSso && identity !== null) || (hasPasswords && hasPassword))
    .map(({ username }) => username);
  if (names.length > 0) return [ok('Admins', names.join(', '))];
  const command = admins.length > 0 ? 'users reset-password NAME' : 'users add NAME --role admin';
  const remedy = hasPasswords
    ? `On the hub's machine, run \`toolway ${command}\`.`
    : 'Link one with `toolway users set NAME --subject ID`, or turn signIn.passwords on.';
  const ways = [...(hasPasswords ? ['a password'] : []), ...(hasSso ? ['an identity'] : [])].join(' or ');
  return [warning('Admins', `No admin has ${ways}, so none can sign in.`, remedy)];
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
  const issuer = settings['tokenIssuer.issuer'];
  if (settings['tokenIssuer.enabled'] && issuer) findings.push(await tryIssuer(issuer));
  return [...findings, ...(await checkAdmins(hub, settings))];
}
