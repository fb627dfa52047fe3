import { wholeServer, withSelection } from './members';

test('a tool that is no longer selected loses its pin, and a choice of prompts takes none', () => {
  const member = { ...wholeServer('s'), pinnedTools: ['a', 'b'] };
  expect(withSelection(member, 'tools', ['b', 'c']).pinnedTools).toEqual(['b']);
  expect(withSelection(member, 'prompts', []).pinnedTools).toEqual(['a', 'b']);
});
