import { fits, wholeServer, withSelection } from './members';

test('a tool that is no longer selected loses its pin, and a choice of prompts takes none', () => {
  const member = { ...wholeServer('s'), pinnedTools: ['a', 'b'] };
  expect(withSelection(member, 'tools', ['b', 'c']).pinnedTools).toEqual(['b']);
  expect(withSelection(member, 'prompts', []).pinnedTools).toEqual(['a', 'b']);
  expect(withSelection(member, 'tools', ['a*']).pinnedTools).toEqual(['a']);
});

test.each([
  ['get_*', 'get_page', true],
  ['*_page*', 'get_pages', true],
  ['a*b*c', 'a-c-b', false],
  ['ab*ba', 'aba', false],
  ['a.c', 'abc', false],
  ['get', 'get_page', false],
])('the pattern %s and the name %s fit: %s', (pattern, name, expected) => {
  expect(fits(pattern, name)).toBe(expected);
});
