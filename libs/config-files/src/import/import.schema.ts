import { nameSchema } from '@toolway/servers';
import { z } from 'zod';
import { DIALECT_IDS } from '../dialects/registry.ts';

export const importRequestSchema = z
  .object({
    text: z.string().describe("The content of a config file, or a snippet from a server's README."),
    dialect: z.enum(DIALECT_IDS).optional().describe('By default it is told from the shape of the text.'),
    serverName: nameSchema.optional().describe('For a text that is one server with no name.'),
    only: z.array(z.string()).optional().describe('Takes these servers, and nothing else of the text.'),
    keepExisting: z.boolean().default(false).describe('Skips what the hub has already, instead of changing it.'),
    direct: z.boolean().default(false).describe('Connects directly to a server that the text reaches by mcp-remote.'),
    disabled: z.boolean().default(false).describe('Stores the servers disabled, so that none starts.'),
    values: z.record(z.string(), z.string()).default({}).describe('For what a preview lists under `needs`.'),
  })
  .meta({ id: 'ImportRequest' });

const itemSchema = z
  .object({
    kind: z.string().describe('`server`, `group`, `user`, `team`, `key` or `setting`.'),
    name: z.string(),
    action: z.enum(['add', 'change', 'same', 'skip']),
    changed: z.array(z.string()).describe('The fields that a change alters.'),
    reason: z.string().optional().describe('Why it is skipped.'),
    target: z
      .string()
      .optional()
      .describe("A server's command line or address, or a setting's value, with secrets masked."),
    needs: z.array(z.string()).describe('The inputs, and the unset variables, for which a server would wait.'),
    direct: z.string().optional().describe('The address behind its mcp-remote wrapper, which `direct` would use.'),
  })
  .meta({ id: 'ImportItem' });

export const importResultSchema = z
  .object({
    dialect: z.enum(DIALECT_IDS),
    items: z.array(itemSchema),
    problems: z.array(z.string()).describe('What could not be read or applied, each with its line and column.'),
    notes: z.array(z.string()).describe('What is left out or kept on purpose.'),
  })
  .meta({ id: 'ImportResult' });

export type ImportRequest = z.output<typeof importRequestSchema>;
export type ImportItem = z.output<typeof itemSchema>;
export type ImportResult = z.output<typeof importResultSchema>;
