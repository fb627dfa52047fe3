import type { Actor } from '@toolway/access';
import type { AuditTrail } from '@toolway/changes';
import type { errors, KoaContextWithOIDC, Provider } from 'oidc-provider';

const MAX_TEXT_LENGTH = 300;
const MAX_ADDRESSES = 3;

const nameOf = ({ oidc: { client } }: KoaContextWithOIDC): string => client?.clientName ?? client?.clientId ?? '';
const actorOf = (context: KoaContextWithOIDC): Actor => ({ kind: 'anonymous', name: 'anonymous', source: context.ip });

/** Audits each registration, and each request that the provider refuses, with the cause that the client is not told. */
export function auditProvider(provider: Provider, trail: AuditTrail): void {
  const refusal =
    (step: string) =>
    (context: KoaContextWithOIDC, error: errors.OIDCProviderError): void => {
      const cause = (error.error_detail ?? error.error_description)?.slice(0, MAX_TEXT_LENGTH);
      trail.noteRefusal(actorOf(context), {
        action: 'authorization.refuse',
        targetName: nameOf(context),
        after: { step, code: error.error, cause },
      });
    };
  provider.on('authorization.error', refusal('authorize'));
  provider.on('grant.error', refusal('token'));
  provider.on('registration_create.error', refusal('register'));
  provider.on('revocation.error', refusal('revoke'));
  provider.use(async (context: KoaContextWithOIDC, next) => {
    await next();
    if (context.status !== 201) return;
    const { clientId: targetId, redirectUris } = context.oidc.client ?? {};
    await trail.note(actorOf(context), {
      action: 'oauth-client.register',
      targetId,
      targetName: nameOf(context),
      after: { redirectUris: redirectUris?.slice(0, MAX_ADDRESSES).map((uri) => uri.slice(0, MAX_TEXT_LENGTH)) },
    });
  });
}
