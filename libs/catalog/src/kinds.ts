import { PromptSchema, ResourceSchema, ResourceTemplateSchema, ToolSchema } from '@modelcontextprotocol/sdk/types.js';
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

/** The kinds whose items have public names. */
export const NAMED_KINDS = ['tools', 'prompts'] as const;
export type NamedKind = (typeof NAMED_KINDS)[number];
