// How often the hints of a review fire on ordinary catalogs. docs/review.md gives the figures.
import { HINT_KINDS, Hinter } from '@toolway/catalog';
import { readDataSets } from '../search/data-sets.ts';

const [folder, flag] = process.argv.slice(2);
if (folder === undefined)
  throw new Error('Usage: npm run bench:hints -- FOLDER [--show], with a folder as for bench:search');

console.log(['catalog', 'tools', 'any hint', ...HINT_KINDS].join('\t'));
for (const { documents, queryFiles } of readDataSets(folder)) {
  const hinter = new Hinter(
    documents.map(({ serverName: server, name }) => ({ server, name, publicName: `${server}-${name}` })),
  );
  const found = documents.map(({ serverName, name, definition }) => ({
    tool: `${serverName}/${name}`,
    hints: hinter.hintsFor(serverName, name, JSON.stringify(definition)),
  }));
  const hinted = found.filter(({ hints }) => hints.length > 0);
  const counts = HINT_KINDS.map(
    (wanted) => hinted.filter(({ hints }) => hints.some(({ kind }) => kind === wanted)).length,
  );
  console.log([queryFiles[0]?.name.split('/')[0], documents.length, hinted.length, ...counts].join('\t'));
  if (flag === '--show') for (const one of hinted) console.log(JSON.stringify(one));
}
