import { VERSION } from '@toolway/environment';
import {
  errorOf,
  isJsonObject,
  resultOf,
  RpcCode,
  RpcError,
  type JsonObject,
  type Reply,
  type Request,
} from '@toolway/protocol';
import type { LibraryConnection, LibraryPrompt } from '@toolway/servers';
import type { LocalServer } from './local.transport.ts';

const PLACEHOLDER = /\{\{\s*([^{}\s][^{}]{0,200}?)\s*}}/g;
const MAX_PROMPT_LENGTH = 16 * 2 ** 20;

const refusal = (message: string, code: number = RpcCode.InvalidParams): Reply => errorOf(new RpcError(code, message));

/** In one pass, so that an argument is never read as a template. */
function filledIn({ template, description, arguments: declared }: LibraryPrompt, given: unknown): Reply {
  const values = new Map(
    Object.entries(isJsonObject(given) ? given : {}).map(([name, value]) => [
      name,
      typeof value === 'string' ? value : JSON.stringify(value),
    ]),
  );
  const missing = declared.filter(({ name, required }) => required && !values.has(name)).map(({ name }) => `"${name}"`);
  if (missing.length > 0) return refusal(`These arguments are required: ${missing.join(', ')}.`);
  const valueOf = (whole: string, name = ''): string =>
    values.get(name) ?? (declared.some((one) => one.name === name) ? '' : whole);
  const length = [...template.matchAll(PLACEHOLDER)].reduce(
    (sum, [whole, name]) => sum + valueOf(whole, name).length,
    0,
  );
  if (length > MAX_PROMPT_LENGTH) return refusal('With these arguments, the prompt would be over 16 MiB.');
  return resultOf({
    description,
    messages: [{ role: 'user', content: { type: 'text', text: template.replace(PLACEHOLDER, valueOf) } }],
  });
}

/** Serves the prompts and resources that are defined in the hub. */
export class Library implements LocalServer {
  constructor(private readonly connection: LibraryConnection) {}

  open(): Promise<JsonObject> {
    const { resources } = this.connection;
    // A server that declares resources is sent every URI that no other claims.
    const capabilities = { prompts: {}, ...(resources.length > 0 && { resources: {} }) };
    return Promise.resolve({ capabilities, serverInfo: { name: 'toolway-library', version: VERSION } });
  }

  answer({ method, params: { value } }: Request): Reply | undefined {
    const { prompts, resources } = this.connection;
    if (method === 'prompts/list') return resultOf({ prompts: prompts.map(({ template, ...listed }) => listed) });
    if (method === 'resources/list')
      return resultOf({
        resources: resources.map(({ content, ...listed }) => ({ ...listed, name: listed.name ?? listed.uri })),
      });
    if (method === 'prompts/get') {
      const prompt = prompts.find(({ name }) => name === value.name);
      return prompt ? filledIn(prompt, value.arguments) : refusal('There is no such prompt.');
    }
    if (method !== 'resources/read') return undefined;
    const found = resources.find(({ uri }) => uri === value.uri);
    if (!found) return refusal('Resource not found.', RpcCode.ResourceNotFound);
    return resultOf({ contents: [{ uri: found.uri, mimeType: found.mimeType, text: found.content }] });
  }
}
