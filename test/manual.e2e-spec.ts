import { existsSync, globSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { ROOT } from './support/command.ts';

const PAGES = globSync(['*.md', 'docs/*.md'], { cwd: ROOT });
const BLOCK = /^ *```(\w*)\n(.*?)^ *```/gms;

const read = (path: string) => readFileSync(join(ROOT, path), 'utf8');
const found = (text: string, pattern: RegExp) => Array.from(text.matchAll(pattern), (match) => match.at(-1));
const proseOf = (page: string) => read(page).replace(BLOCK, '');
const linksOf = (page: string) => found(proseOf(page).replace(/`[^`]*`/g, ''), /\]\((?!\w+:)([^)]+)\)/g);

/** As GitHub makes them of headings. */
const anchorsOf = (page: string) =>
  found(proseOf(page), /^#+ (.*)/gm).map((heading) =>
    heading
      .toLowerCase()
      .replace(/[^\p{L}\d _-]/gu, '')
      .replaceAll(' ', '-'),
  );

/** What is wrong on any page, with that page. */
const faultsBy = (check: (page: string) => string[]) =>
  PAGES.flatMap((page) => check(page).map((one) => `${page}: ${one}`));

test('every link leads to a file, and to a heading in it', () => {
  const leadsNowhere = (page) => (link) => {
    const [path, anchor] = link.split('#');
    const target = path ? join(dirname(page), path) : page;
    return !existsSync(join(ROOT, target)) || (anchor !== undefined && !anchorsOf(target).includes(anchor));
  };
  expect(PAGES.flatMap(linksOf).length).toBeGreaterThan(300);
  expect(faultsBy((page) => linksOf(page).filter(leadsNowhere(page)))).toEqual([]);
});

test('every source file and npm script that is named exists', () => {
  const { scripts } = JSON.parse(read('package.json'));
  const paths = /`((?:apps|libs|admin-ui|test|bench|deploy|migrations|\.ci)\/[\w./-]+)`/g;
  expect(faultsBy((page) => found(read(page), paths).filter((path) => !existsSync(join(ROOT, path))))).toEqual([]);
  expect(faultsBy((page) => found(read(page), /npm run ([\w:-]+)/g).filter((name) => !scripts[name]))).toEqual([]);
});

test('the README leads to every page', () => {
  const linked = linksOf('README.md').map((link) => link.split('#')[0]);
  expect(PAGES.filter((page) => !linked.includes(page))).toEqual(['README.md']);
});

test('the Chinese README has the sections, examples, links and figures of the English one', () => {
  const [english, chinese] = ['README.md', 'README.zh.md'].map((page) => ({
    sections: anchorsOf(page).length,
    examples: found(read(page), BLOCK).map((block) => block.replace(/ +# .*/g, '')),
    links: linksOf(page)
      .filter((link) => !link.startsWith('README'))
      .sort(),
    figures: proseOf(page)
      .match(/\d+([.,]\d+)*/g)
      .sort(),
  }));
  expect(chinese).toEqual(english);
});

test('the messages that the troubleshooting page quotes are those of the source', () => {
  const source = globSync('{apps,libs}/**/*.ts', { cwd: ROOT, exclude: ['**/*.spec.ts'] })
    .map(read)
    .join('\n');
  const quotes = found(read('docs/troubleshooting.md'), /“(.*?)”/g);
  expect(quotes.length).toBeGreaterThan(10);
  expect(quotes.filter((quote) => !source.includes(quote))).toEqual([]);
});
