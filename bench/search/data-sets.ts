import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { basename, join, resolve } from 'node:path';
import { z } from 'zod';
import type { ToolDocument } from '../../libs/search/src/tool-document.ts';

const CATALOG_FILE = 'catalog.json';

const catalogSchema = z.object({
  servers: z.array(
    z.object({
      name: z.string(),
      description: z.string().nullish(),
      tags: z.array(z.string()).default([]),
      tools: z.array(z.looseObject({ name: z.string() })),
    }),
  ),
});
const querySchema = z.object({
  query: z.string(),
  relevant: z.array(z.object({ server: z.string(), tool: z.string() })),
});

export type Query = z.infer<typeof querySchema>;

export interface DataSet {
  readonly documents: readonly ToolDocument[];
  readonly queryFiles: readonly { readonly name: string; readonly queries: readonly Query[] }[];
}

/** Reads a folder that holds `catalog.json` and `*.jsonl`, or each such folder inside it. */
export function readDataSets(folder: string): DataSet[] {
  const isSet = (path: string) => existsSync(join(path, CATALOG_FILE));
  const sets = isSet(folder) ? [folder] : list(folder).filter(isSet);
  if (sets.length === 0) throw new Error(`There is no ${CATALOG_FILE} in ${folder} or in the folders directly in it.`);
  return sets.map(readDataSet);
}

function readDataSet(folder: string): DataSet {
  const catalogFile = join(folder, CATALOG_FILE);
  const { servers } = parse(catalogSchema, readFileSync(catalogFile, 'utf8'), catalogFile);
  const files = list(folder).filter((file) => file.endsWith('.jsonl'));
  if (files.length === 0) throw new Error(`${folder} has no queries. Put a .jsonl file beside ${CATALOG_FILE}.`);
  return {
    documents: servers.flatMap((server) =>
      server.tools.map((definition) => ({
        name: definition.name,
        serverName: server.name,
        serverDescription: server.description ?? '',
        serverTags: server.tags,
        definition,
      })),
    ),
    queryFiles: files.map((file) => ({
      name: `${basename(resolve(folder))}/${basename(file, '.jsonl')}`,
      queries: readFileSync(file, 'utf8')
        .split('\n')
        .flatMap((line, index) => (line.trim() ? parse(querySchema, line, `${file}:${index + 1}`) : [])),
    })),
  };
}

function list(folder: string): string[] {
  return readdirSync(folder)
    .sort()
    .map((name) => join(folder, name));
}

function parse<T>(schema: z.ZodType<T>, text: string, place: string): T {
  try {
    return schema.parse(JSON.parse(text));
  } catch (error) {
    const reason = error instanceof z.ZodError ? z.prettifyError(error) : String(error);
    throw new Error(`Cannot read ${place}: ${reason}`, { cause: error });
  }
}
