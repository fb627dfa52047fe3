import { parseArgs } from 'node:util';
import { describeError } from '@toolway/environment';
import { readDataSets, type DataSet } from './data-sets.ts';
import { measure } from './measure.ts';
import { openModel } from './model.ts';
import { rankersFor, type Ranker } from './rankers.ts';

const USAGE = `Usage: npm run bench:search -- FOLDER [--cache FILE]

FOLDER is a data set, or a folder of them. A data set is a folder with
  catalog.json  {"servers": [{"name", "description", "tools": [MCP tools]}]}
  *.jsonl       a line per query: {"query", "relevant": [{"server", "tool"}]}
A query with no relevant tool should find nothing. FILE keeps the vectors for the next run.
The hub's variables choose the model, such as TOOLWAY_EMBEDDING_MODEL.`;

const percent = (share: number) => (100 * share).toFixed(1);

function printRow(file: string, ranker: string, ...figures: (string | number)[]): void {
  console.log(file.padEnd(24), ranker.padEnd(16), ...figures.map((figure) => String(figure).padStart(7)));
}

async function report({ documents, queryFiles }: DataSet, rankers: readonly Ranker[]): Promise<void> {
  const scorers = [];
  for (const ranker of rankers) scorers.push({ ranker: ranker.name, score: await ranker.index(documents) });

  for (const { name, queries: all } of queryFiles) {
    for (const isServed of [true, false]) {
      const queries = all.filter(({ relevant }) => relevant.length > 0 === isServed);
      for (const { ranker, score } of queries.length > 0 ? scorers : []) {
        const { hitAt1, hitAt5, mrr, empty } = await measure(score, documents, queries);
        const hits = isServed ? [percent(hitAt1), percent(hitAt5), mrr.toFixed(3)] : ['-', '-', '-'];
        printRow(name, ranker, documents.length, queries.length, ...hits, percent(empty));
      }
    }
  }
}

const lifetime = new AbortController();
try {
  const { positionals, values } = parseArgs({
    allowPositionals: true,
    options: { cache: { type: 'string' }, help: { type: 'boolean' } },
  });
  const [folder, ...rest] = positionals;
  if (!folder || values.help || rest.length > 0) throw new Error(USAGE);
  const sets = readDataSets(folder);
  const model = await openModel(values.cache, lifetime.signal);
  console.log(model ? `Model: ${model.name}. Allow a few minutes for each 1,000 tools.` : 'Embeddings are off.');
  printRow('file', 'ranker', 'tools', 'queries', 'hit@1', 'hit@5', 'MRR', 'empty');
  for (const set of sets) await report(set, rankersFor(model));
} catch (error) {
  console.error(describeError(error));
  process.exitCode = 1;
} finally {
  lifetime.abort();
}
