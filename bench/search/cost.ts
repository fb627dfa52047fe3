import { describeError } from '@toolway/environment';
import { readDataSets } from './data-sets.ts';
import { measureIndexing, type Time } from './indexing-cost.ts';
import { madeUpTools } from './made-up-tools.ts';
import { measureRanking } from './ranking-cost.ts';

const RANKED_TOOLS = 10_000;
const INDEXED_TOOLS = 2375;
const MAX_RANKING_RATIO = 2;
const MAX_INDEXING_SECONDS = 600;

const seconds = ({ ms, cpuMs }: Time) => `${(ms / 1000).toFixed(1)} s (CPU: ${(cpuMs / 1000).toFixed(1)} s)`;
const milliseconds = ({ ms, cpuMs }: Time) => `${ms.toFixed(1)} ms (CPU: ${cpuMs.toFixed(1)} ms)`;

function check(figure: string, isMet: boolean, target: string): void {
  console.log(`${figure} (${isMet ? 'meets' : 'MISSES'} the target of ${target})`);
  if (!isMet) process.exitCode = 1;
}

// Usage: npm run bench:search-cost [-- FOLDER], where FOLDER is a data set whose tools are indexed in place of made-up ones.
try {
  const { rankMs, scanMs } = measureRanking(madeUpTools(RANKED_TOOLS));
  const ratio = rankMs / scanMs;
  check(
    `Ranking ${RANKED_TOOLS} tools: ${rankMs.toFixed(1)} ms, ${ratio.toFixed(2)}× a bare scan of ${scanMs.toFixed(1)} ms`,
    ratio <= MAX_RANKING_RATIO,
    `${MAX_RANKING_RATIO}×`,
  );

  const folder = process.argv[2];
  const documents = folder ? readDataSets(folder).flatMap((set) => set.documents) : madeUpTools(INDEXED_TOOLS);
  const cost = await measureIndexing(documents);
  const allowed = (MAX_INDEXING_SECONDS * Math.max(documents.length, INDEXED_TOOLS)) / INDEXED_TOOLS;
  check(
    `Indexing ${documents.length} tools: ${seconds(cost.indexing)}`,
    cost.indexing.ms / 1000 < allowed,
    `${allowed.toFixed(0)} s`,
  );
  console.log(`The relaying thread was busy for ${(100 * cost.mainThreadShare).toFixed(1)}% of that time`);
  console.log(`Loading the model: ${seconds(cost.loading)}`);
  console.log(`A search with a new query: ${milliseconds(cost.search)}; repeated: ${milliseconds(cost.repeat)}`);
  console.log(`Memory that the model and the vectors add: ${(cost.addedBytes / 1e6).toFixed(0)} MB`);
} catch (error) {
  console.error(describeError(error));
  process.exitCode = 1;
}
