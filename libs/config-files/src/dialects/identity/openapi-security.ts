import { headerName, headerValue, urlSchema, type OpenApiOptions } from '@toolway/servers';
import type { Item } from '../../item.ts';
import { oneOf, textAs } from '../text-as.ts';
import { issuerOf } from './issuer.ts';
import { readScopes } from './scopes.ts';
import type { StatedOAuth } from './server-oauth.ts';

type Security = NonNullable<OpenApiOptions['security']>;

interface Credential {
  security?: Security;
  oauth?: StatedOAuth;
}

export const keyPlaceSchema = oneOf('header', 'query', 'cookie');
const typeSchema = oneOf(
  'header',
  'query',
  'cookie',
  'basic',
  'bearer',
  'none',
  'apiKey',
  'http',
  'oauth2',
  'openIdConnect',
);

const lineIn = (item: Item): string => item.check(headerValue, item.requiredText());

/** A REST service's `security`: ours, or MCPHub's, which keeps its fields under the name of its type. */
export function readSecurity(item: Item): Credential {
  if (item.fields().size === 0) return {};
  const type = item.get('type').check(typeSchema, item.get('type').requiredText());
  switch (type) {
    case 'none':
      return {};
    case 'apiKey':
      return { security: readKey(item.get(type)) };
    case 'http':
      return { security: readHttp(item.get(type)) };
    case 'oauth2':
      return readOAuth2(item.get(type));
    case 'openIdConnect':
      return readOpenId(item.get(type));
    default:
      return { security: { type, name: item.get('name').text(), value: lineIn(item.get('value')) } };
  }
}

function readKey(key: Item): Security {
  const [type, name] = [key.get('in').check(keyPlaceSchema, key.get('in').value), key.get('name')];
  return {
    type,
    name: type === 'query' ? name.requiredText() : name.check(headerName, name.requiredText()),
    value: lineIn(key.get('value')),
  };
}

function readHttp(http: Item): Security {
  // It describes the token, and changes nothing that is sent.
  http.get('bearerFormat');
  const scheme = http.get('scheme').requiredText().toLowerCase();
  if (scheme !== 'basic' && scheme !== 'bearer')
    throw http
      .get('scheme')
      .fault(`is ${JSON.stringify(scheme.slice(0, 40))}, and the hub sends only basic and bearer`);
  const credentials = http.get('credentials');
  const value = lineIn(credentials).trim();
  if (scheme === 'bearer' || value.replace(/\$\{[^{}]*\}/g, '').includes(':')) return { type: scheme, value };
  // Base64 has no colon, and MCPHub sends such a text as it stands.
  if (value.includes('$'))
    credentials.remark(
      'is taken to be in Base64. For user:password, write {"type": "basic", "value": …} as "security".',
    );
  return { type: 'header', name: 'Authorization', value: `Basic ${value.replace(/^\$([A-Za-z_]\w*)$/, '${$1}')}` };
}

function readOAuth2(source: Item): Credential {
  const tokenUrl = source.get('tokenUrl');
  const token = source.get('token');
  if (tokenUrl.isUnset || !source.peek('clientSecret')?.text()) return readToken(source, '"tokenUrl"');
  source.get('expiresAt');
  token.remark('is never imported: the hub gets tokens of its own.');
  return { oauth: { ...readClient(source), tokenEndpoint: textAs(urlSchema, tokenUrl) } };
}

/** MCPHub sends its token and asks for none, so its client may not be allowed client credentials. */
function readOpenId(source: Item): Credential {
  const url = source.get('url');
  if (source.peek('token')?.text() || url.isUnset) return readToken(source, '"url"');
  const address = url.check(urlSchema, url.requiredText());
  return { oauth: { ...readClient(source), issuer: issuerOf(address) ?? address } };
}

const readClient = (source: Item): StatedOAuth => ({
  grant: 'client_credentials',
  clientId: source.get('clientId').requiredText(),
  clientSecret: source.get('clientSecret').requiredText(),
  scopes: readScopes(source.get('scopes')),
});

function readToken(source: Item, address: string): Credential {
  const token = source.get('token');
  const client = `${address}, "clientId" and "clientSecret"`;
  if (token.isUnset) throw source.fault(`needs a "token", or else ${client}`);
  source.get('expiresAt');
  token.remark(`is sent as it is, and never renewed. With ${client} in its place, the hub gets tokens of its own.`);
  return { security: { type: 'bearer', value: lineIn(token) } };
}
