import { stripVTControlCharacters } from 'node:util';
import { renderTable } from './table.ts';

const render = (rows: string[][], width?: number) =>
  stripVTControlCharacters(renderTable(rows, { name: ([name]) => name, note: ([, note]) => note }, width)).split('\n');

test('columns line up by their width on a terminal', () => {
  const rows = [
    ['文件系统', 'a'],
    ['cafe\u0301', 'b'],
    ['🙂', 'c'],
  ];
  expect(render(rows)).toEqual(['NAME      NOTE', '文件系统  a', 'cafe\u0301      b', '🙂        c']);
});

test('the last column is cut to the width, and stays on one line', () => {
  expect(
    render(
      [
        ['a', '天气'.repeat(20)],
        ['b', 'one\r\n  two'],
      ],
      30,
    ),
  ).toEqual(['NAME  NOTE', `a     ${'天气'.repeat(5)}天…`, 'b     one two']);
});
