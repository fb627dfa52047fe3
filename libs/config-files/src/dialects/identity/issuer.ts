const WELL_KNOWN = /\/\.well-known\/(?:openid-configuration|oauth-authorization-server)(?=\/|$)/;
/** Authentik's issuers end in a slash, which their metadata's address does not show. */
const AUTHENTIK = /\/application\/o\/[^/]+$/;

/** The issuer whose metadata is at this address, in the form of OpenID Connect or of RFC 8414. Nothing for another. */
export function issuerOf(metadataUrl: string): string | undefined {
  if (!WELL_KNOWN.test(metadataUrl) || /[?#]/.test(metadataUrl)) return undefined;
  return metadataUrl.replace(WELL_KNOWN, '').replace(AUTHENTIK, '$&/');
}
