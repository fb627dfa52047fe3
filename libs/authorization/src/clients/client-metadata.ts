import { labelSchema } from '@toolway/servers';

const GRANT_TYPES = ['authorization_code', 'refresh_token'];

const KEPT = ['client_id', 'redirect_uris', 'token_endpoint_auth_method', 'jwks', 'jwks_uri'];

/**
 * What the hub takes from a client's account of itself. Clients describe all that they can do with any server, and
 * a scope or grant type that the hub lacks must not get them refused.
 */
export function acceptedMetadata(given: Readonly<Record<string, unknown>>): Record<string, unknown> {
  const { grant_types: asked, client_name: name } = given;
  return {
    ...Object.fromEntries(Object.entries(given).filter(([field, value]) => KEPT.includes(field) && value !== null)),
    // Characters that turn the direction of text could disguise it on the consent page.
    client_name: labelSchema.safeParse(name).data?.replace(/\p{Bidi_Control}/gu, ''),
    grant_types: Array.isArray(asked) ? GRANT_TYPES.filter((type) => asked.includes(type)) : GRANT_TYPES,
    // The rules for these are MCP's: https, loopback on any port, or a scheme of the client's own.
    application_type: 'native',
  };
}
