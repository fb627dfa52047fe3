import { isJsonObject } from '@toolway/protocol';
import type { ToolDocument } from '../tool-document.ts';
import { schemaText } from './schema-text.ts';

/** The parts of a tool that are searched: what a term in each is worth, and how many characters are read. */
export const FIELDS = [
  { name: 'name', weight: 3, limit: 256 },
  { name: 'title', weight: 1, limit: 256 },
  { name: 'server', weight: 2, limit: 256 },
  { name: 'description', weight: 1, limit: 2000 },
  { name: 'parameters', weight: 0.5, limit: 1000 },
  { name: 'details', weight: 0.3, limit: 2000 },
  { name: 'serverDescription', weight: 0.3, limit: 500 },
] as const;

type FieldName = (typeof FIELDS)[number]['name'];

/** The text of each of a tool's fields, in the order of `FIELDS`. */
export function fieldTexts({ name, serverName, serverDescription, serverTags, definition }: ToolDocument): string[] {
  const input = schemaText(definition.inputSchema);
  const output = schemaText(definition.outputSchema);
  const values: Record<FieldName, readonly unknown[]> = {
    name: [name],
    title: [definition.title ?? (isJsonObject(definition.annotations) ? definition.annotations.title : undefined)],
    server: [serverName, ...serverTags],
    description: [definition.description],
    parameters: input.names,
    details: [...input.details, ...output.names, ...output.details],
    serverDescription: [serverDescription],
  };
  return FIELDS.map((field) => joinStrings(values[field.name], field.limit));
}

function joinStrings(values: readonly unknown[], limit: number): string {
  let text = '';
  for (const value of values) {
    if (text.length >= limit) break;
    if (typeof value === 'string') text += `${value.slice(0, limit - text.length)}\n`;
  }
  return text;
}
