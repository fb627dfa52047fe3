import { FormGroup } from '@angular/forms';
import { control } from '../../../kit/forms/controls';
import type { Remote } from '../connection';

type Options = Remote['oauth'];

export type OAuthForm = ReturnType<typeof oauthForm>;

export const oauthForm = (options: Options) =>
  new FormGroup({
    grant: control(options?.grant ?? 'authorization_code'),
    scopes: control(options?.scopes?.join(' ') ?? ''),
    clientId: control(options?.clientId ?? ''),
    clientSecret: control(options?.clientSecret ?? ''),
    privateKey: control(options?.privateKey ?? ''),
    issuer: control(options?.issuer ?? ''),
    resource: control(options?.resource ?? ''),
    authorizationEndpoint: control(options?.authorizationEndpoint ?? ''),
    tokenEndpoint: control(options?.tokenEndpoint ?? ''),
    redirectUri: control(options?.redirectUri ?? ''),
  });

/** Options with nothing in them still say that the server takes OAuth, so those that were left alone are kept. */
export function oauthOf(form: OAuthForm, before: Options): Options {
  if (form.pristine) return before;
  const { grant, scopes: typedScopes, ...texts } = form.getRawValue();
  const scopes = typedScopes.match(/\S+/g) ?? [];
  const filled = Object.entries(texts).flatMap(([name, text]) => (text.trim() ? [[name, text.trim()] as const] : []));
  const isBlank = grant === 'authorization_code' && scopes.length + filled.length === 0;
  return isBlank ? undefined : { ...Object.fromEntries(filled), grant, scopes };
}
