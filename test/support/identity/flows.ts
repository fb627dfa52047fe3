import { apiAt } from '../api.ts';
import { newSurfer } from './surfer.ts';

type Api = ReturnType<typeof apiAt>;

/** The answer with which the console would finish a single sign-on. */
export async function ssoAnswer(hubUrl: string, account: string, start = apiAt(hubUrl).post('auth/sso/start')) {
  const { url, attempt } = await start;
  return { attempt, query: (await newSurfer().follow(url, /\/sign-in\/callback$/, account)).search };
}

export async function signInBySso(hubUrl: string, account: string) {
  const { token } = await apiAt(hubUrl).post('auth/sso/finish', await ssoAnswer(hubUrl, account));
  return apiAt(hubUrl, token);
}

/** Opens a client's page at the hub, as the console would for the user of `api`. */
export async function openConsent(page: URL | string, api: Api) {
  const surfer = newSurfer();
  const consent = await surfer.follow(page, /\/consent\/[^/]+$/);
  const address = consent.href.replace(/\/consent\//, '/api/v1/consents/');
  const headers = { authorization: `Bearer ${api.token}`, 'content-type': 'application/json' };
  return {
    address,
    shown: await (await surfer.request(address, { headers })).json(),
    /** Gives the address at which the client has its answer. */
    async decide(decision: object = { allow: true }, back = /\/back$/) {
      const decided = await (
        await surfer.request(address, { method: 'POST', headers, body: JSON.stringify(decision) })
      ).json();
      if (!decided.url) throw new Error(JSON.stringify(decided));
      return surfer.follow(decided.url, back);
    },
  };
}

/** Where a server's authorization server sends the browser back to. */
export const callbackFrom = (url: string, account: string) => newSurfer().follow(url, /\/oauth\/callback$/, account);

/** Signs the hub in to a server, for everyone. */
export async function connectServer(admin: Api, server: string, account: string) {
  const { url } = await admin.post(`servers/${server}/sign-in`, {});
  const response = await fetch(await callbackFrom(url, account));
  if (!response.ok) throw new Error(await response.text());
}

/** Signs one user in to a server. */
export async function connectUser(api: Api, server: string, account: string) {
  const { url } = await api.post(`connections/${server}/sign-in`);
  return api.post('connections/callback', { query: (await callbackFrom(url, account)).search });
}
