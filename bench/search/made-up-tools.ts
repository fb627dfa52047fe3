import type { ToolDocument } from '../../libs/search/src/tool-document.ts';

const VERBS = 'list create update delete search export archive approve compare summarise'.split(' ');
const NOUNS = `invoice ticket branch customer message calendar document payment shipment recipe playlist contract
  dashboard alert backup cluster survey route image lesson patient order comment forecast certificate`.split(/\s+/);
const FIELDS = 'status owner date region label priority currency language size category'.split(' ');

export const QUERIES = NOUNS.map(
  (noun, index) => `Can you ${pick(VERBS, index)} the latest ${noun} for my team by ${pick(FIELDS, index)}?`,
);

function pick(words: readonly string[], index: number): string {
  return words[Math.floor(index) % words.length] ?? '';
}

/** Distinct tools with descriptions as long as real ones. They share most words, which is costly for BM25F. */
export function madeUpTools(count: number): ToolDocument[] {
  return Array.from({ length: count }, (_, index) => {
    const [verb, noun, field] = [pick(VERBS, index), pick(NOUNS, index / 10), pick(FIELDS, index / 7)];
    const workspace = Math.floor(index / (VERBS.length * NOUNS.length));
    const name = `${verb}_${noun}`;
    const description =
      `Use this to ${verb} each ${noun} in workspace ${workspace}, filtered and sorted by ${field}. ` +
      `It returns the matching records with their identifiers, and a cursor for the next page of results.`;
    const inputSchema = { type: 'object', properties: { [field]: { type: 'string' }, cursor: { type: 'string' } } };
    const definition = { name, description, inputSchema };
    return { name, serverName: `workspace-${workspace}`, serverDescription: '', serverTags: [], definition };
  });
}
