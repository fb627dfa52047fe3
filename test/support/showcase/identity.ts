import { authorizationPath } from '../identity/authorization-path.ts';
import { connectUser, openConsent, signInBySso } from '../identity/flows.ts';
import { startProtectedServer } from '../identity/protected-server.ts';
import { startProvider } from '../identity/provider.ts';

const BACK = 'https://assistant.example.com/back';

/** Adds to the showcase single sign-on, an authorized client, and servers that need a sign-in or a user's own key. */
export async function addIdentity({ url, admin: root, signIn }) {
  const provider = await startProvider({ 'u-1042': { preferred_username: 'analyst', groups: ['data'] } });
  const server = await startProtectedServer({ issuer: provider.url });
  const connection = { type: 'streamable-http', url: server.url };
  const sso = await provider.ssoSettingsFor(url);
  await root.patch('settings', { ...sso, 'oauthServer.enabled': true, 'oauth.privateNetworks': ['127.0.0.1'] });
  await root.post('teams', { name: 'reporting', providerGroups: ['data'], grant: { servers: ['warehouse'] } });
  await signInBySso(url, 'u-1042');

  const workspace = { name: 'X-Workspace', description: 'Leave it out for your personal one', required: false };
  const apiKey = { name: 'X-Api-Key', description: 'From your profile, under Developer' };
  for (const form of [
    { name: 'crm', description: 'Customers and deals' },
    { name: 'notes', description: 'Your own notebooks', perUser: { oauth: true, headers: [workspace] } },
    { name: 'mail', description: 'Your inbox', perUser: { headers: [apiKey] } },
  ]) {
    await root.post('servers', { ...form, connection });
  }
  const admin = await signIn('admin');
  await connectUser(admin, 'notes', 'u-1042');

  const { id } = await root.post('oauth-clients', { name: 'Hosted assistant', redirectUris: [BACK] });
  await (await openConsent(url + authorizationPath(id, BACK, `${url}/mcp/support`), admin)).decide();
  return { close: () => Promise.all([provider.close(), server.close()]) };
}
