import { isWebAddress } from '@toolway/servers';
import type { ServerFields } from '../applied-content.ts';
import type { Item } from '../item.ts';
import { readSecurity } from './identity/openapi-security.ts';
import type { StatedOAuth } from './identity/server-oauth.ts';

type StatedOpenApi = NonNullable<Exclude<ServerFields['connection'], { type: 'stdio' | 'library' }>['openapi']>;

interface RestService {
  openapi: StatedOpenApi;
  /** MCPHub keeps these two in `openapi`, and the hub beside it. */
  oauth: StatedOAuth | undefined;
  passthroughHeaders: string[] | undefined;
}

/** A server's `openapi`, in our spelling and in MCPHub's. */
export function readOpenApi(item: Item): RestService {
  if (item.isUnset) throw item.fault('is missing. It takes the "url" of the description, or the "schema" itself');
  // The description states its own.
  item.get('version').text();
  const { security, oauth } = readSecurity(item.get('security'));
  return {
    openapi: {
      ...readDescription(item),
      operations: item.get('operations').texts(),
      exceptOperations: item.get('exceptOperations').texts(),
      externalRefs: item.get('externalRefs').boolean(),
      security,
    },
    oauth,
    passthroughHeaders: item.get('passthroughHeaders').texts(),
  };
}

function readDescription(item: Item): Pick<StatedOpenApi, 'url' | 'schema'> {
  const [url, schema] = [item.get('url').text()?.trim(), item.get('schema').dismiss()];
  if (url !== undefined) {
    schema.remark('is not acted on, as there is a "url" too.');
    return { url };
  }
  if (schema.isUnset) return {};
  if (schema.isMap) {
    const servers = schema.get('servers');
    if (JSON.stringify(servers.value).includes('${'))
      servers.remark('has a variable, which is not filled in there. Put the address in the "url" of the server.');
    return { schema: schema.value as Record<string, unknown> };
  }
  const text = schema.requiredText();
  if (isWebAddress(text.trim())) throw schema.fault('is an address, which belongs in "url" beside it');
  return { schema: text };
}
