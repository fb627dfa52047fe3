import { Component } from '@angular/core';
import { load } from '../core/load';
import { defineTexts } from '../core/texts';

const texts = defineTexts(
  { hint: 'A client that signs in by OAuth needs only this address, and no key.' },
  { hint: '支持 OAuth 登录的客户端只需此地址，无需密钥。' },
);

/** Asks as a client would, since a member may not read the settings. */
async function signsClientsIn(signal: AbortSignal): Promise<boolean> {
  const response = await fetch('.well-known/oauth-protected-resource', { signal });
  if (!response.ok) return false;
  const metadata = (await response.json()) as { resource: string; authorization_servers: string[] };
  return metadata.authorization_servers.some((issuer) => metadata.resource === `${issuer}/mcp`);
}

/** Stands below an endpoint's address while the hub's authorization server is on. */
@Component({
  selector: 'tw-oauth-hint',
  template: `
    @if (isOn.value()) {
      <p class="hint">{{ t.hint }}</p>
    }
  `,
})
export class OAuthHint {
  protected readonly t = texts;
  protected readonly isOn = load(signsClientsIn);
}
