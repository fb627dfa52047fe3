import { isJsonObject, parseJson, type JsonObject, type JsonText } from './json-text.ts';
import { RpcCode, RpcError } from './rpc-error.ts';

const has = (capability: unknown, part: string): boolean => isJsonObject(capability) && Boolean(capability[part]);

/** The capability that a question needs and the client lacks. */
function lacking({ elicitation, sampling, roots }: JsonObject, method: string, params: JsonObject): string | undefined {
  switch (method) {
    case 'elicitation/create':
      if (params.mode === 'url') return has(elicitation, 'url') ? undefined : 'elicitation.url';
      // An empty object stands for forms, from before there were modes.
      return elicitation && (has(elicitation, 'form') || !has(elicitation, 'url')) ? undefined : 'elicitation';
    case 'sampling/createMessage':
      if (!sampling) return 'sampling';
      return params.tools === undefined || has(sampling, 'tools') ? undefined : 'sampling.tools';
    case 'roots/list':
      return roots ? undefined : 'roots';
    default:
      return method;
  }
}

/** Why a server's question must not be put to a client with these capabilities. */
export function refusalOf(capabilities: JsonObject, method: string, params: JsonText): RpcError | undefined {
  const capability = lacking(capabilities, method, parseJson(params) as JsonObject);
  if (capability === undefined) return undefined;
  const requiredCapabilities = capability.split('.').reduceRight((inner, name) => ({ [name]: inner }), {});
  return new RpcError(RpcCode.MethodNotFound, `The client does not support ${capability}.`, { requiredCapabilities });
}
