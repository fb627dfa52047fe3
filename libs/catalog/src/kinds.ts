import { PromptSchema, ResourceSchema, ResourceTemplateSchema, ToolSchema } from '@modelcontextprotocol/sdk/types.js';
import { isJsonObject, type JsonObject } from '@toolway/protocol';
import { z } from 'zod';

/** The modern era lets a tool's output be any JSON value. */
const toolSchema = ToolSchema.extend({ outputSchema: z.looseObject({}).optional() });

/** The lists that a server may offer, each under its name in the result of its method. */
export const KINDS = {
  tools: { noun: 'tool', method: 'tools/list', capability: 'tools', keyField: 'name', schema: toolSchema },
  prompts: { noun: 'prompt', method: 'prompts/list', capability: 'prompts', keyField: 'name', schema: PromptSchema },
  resources: {
    noun: 'resource',
    method: 'resources/list',
    capability: 'resources',
    keyField: 'uri',
    schema: ResourceSchema,
  },
  resourceTemplates: {
    noun: 'resource template',
    method: 'resources/templates/list',
    capability: 'resources',
    keyField: 'uriTemplate',
    schema: ResourceTemplateSchema,
  },
} as const;

export type Kind = keyof typeof KINDS;

export const ALL_KINDS = Object.keys(KINDS) as Kind[];

/** Those that a server has. Some small servers declare nothing and still have tools. */
export const kindsOf = (capabilities: JsonObject): Kind[] =>
  Object.keys(capabilities).length > 0 ? ALL_KINDS.filter((kind) => capabilities[KINDS[kind].capability]) : ['tools'];

/** Whether a server says when this list changes. */
export function isAnnounced(capabilities: JsonObject, kind: Kind): boolean {
  const capability = capabilities[KINDS[kind].capability];
  return isJsonObject(capability) && capability.listChanged === true;
}

/** The notification by which it says so. */
export const changeOf = (kind: Kind): string => `notifications/${KINDS[kind].capability}/list_changed`;

/** The kinds whose items have public names. */
export const NAMED_KINDS = ['tools', 'prompts'] as const;
export type NamedKind = (typeof NAMED_KINDS)[number];
