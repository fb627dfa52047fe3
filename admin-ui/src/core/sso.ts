import { startSso, startSsoLink } from '../api';
import { tabNote } from './tab-note';

export interface SsoPurpose {
  /** The identity is for the user who is signed in. */
  isLink: boolean;
  returnTo: string | undefined;
}

export const ssoAttempt = tabNote<SsoPurpose & { attempt: string }>('sso');

/** Leaves for the identity provider, which sends the browser back to `/sign-in/callback`. */
export async function beginSso({ isLink, returnTo }: SsoPurpose): Promise<void> {
  const { url, attempt } = await (isLink ? startSsoLink() : startSso());
  ssoAttempt.write({ isLink, returnTo, attempt });
  location.assign(url);
}
