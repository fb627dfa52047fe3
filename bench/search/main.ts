import { readDataSets, type DataSet } from './data-sets.ts';
import { measure } from './measure.ts';
import { RANKERS } from './rankers.ts';

const USAGE = `Usage: npm run bench:search -- FOLDER

FOLDER is a data set, or a folder of them. A data set is a folder with
  catalog.json  {"servers": [{"name", "description", "tools": [MCP tools]}]}
  *.jsonl       a line per query: {"query", "relevant": [{"server", "tool"}]}`;

const percent = (share: number) => (100 * share).toFixed(1);

function printRow(file: string, ranker: string, ...figures: (string | number)[]): void {
  console.log(file.padEnd(24), ranker.padEnd(20), ...figures.map((figure) => String(figure).padStart(7)));
}

async function report({ documents, queryFiles }: DataSet): Promise<void> {
  const scorers = [];
  for (const ranker of RANKERS) scorers.push({ ranker: ranker.name, score: await ranker.index(documents) });

  for (const { name, queries } of queryFiles) {
    const answerable = queries.filter(({ relevant }) => relevant.length > 0);
    if (answerable.length === 0) {
      printRow(name, 'skipped: no query has a relevant tool');
      continue;
    }
    for (const { ranker, score } of scorers) {
      const { hitAt1, hitAt5, mrr } = await measure(score, documents, answerable);
      printRow(name, ranker, documents.length, answerable.length, percent(hitAt1), percent(hitAt5), mrr.toFixed(3));
    }
  }
}

try {
  const [folder, ...rest] = process.argv.slice(2);
  if (!folder || folder.startsWith('-') || rest.length > 0) throw new Error(USAGE);
  const sets = readDataSets(folder);
  printRow('file', 'ranker', 'tools', 'queries', 'hit@1', 'hit@5', 'MRR');
  for (const set of sets) await report(set);
} catch (error) {
  console.error(error instanceof Error ? error.message : error);
  process.exitCode = 1;
}
