import type { Item } from '../../item.ts';
import { programName } from '../../program-name.ts';
import { readConnection } from '../connection.ts';
import { attempt } from '../read-section.ts';

const FALLBACK = 'server';
/** Programs and subcommands that only run the one which follows. */
const RUNNER =
  /^(?:cmd|npx|npm|bunx?|pnp[mx]|yarn|node|deno|uvx?|pipx|python[\d.]*|py|docker|podman|dlx|exec|run|tool|x|mcp-remote)$/;
/** Any other flag is taken to have a value, which may be a secret and so must not become the name. */
const SWITCH = /^(?:\/c|-[yqitmuA]+|--|--(?:yes|quiet|silent|rm|init|interactive|bun)|-.*=.*)$/s;
const FILLER = /^(?:mcp|server|modelcontextprotocol|www|api|index|main|dist|build|src)$/i;

/** For a server that its text does not name: after its package or its host. */
export function guessedName(entry: Item): string {
  const connection = attempt(
    () => readConnection(entry),
    () => undefined,
  );
  if (!connection || connection.type === 'library') return FALLBACK;
  const subject =
    connection.type === 'stdio'
      ? subjectOf([connection.command, ...(connection.args ?? [])])
      : (connection.url ?? connection.openapi?.url ?? '');
  const names = /^https?:\/\//i.test(subject) ? hostLabels(subject) : packageParts(subject);
  const wordsOf = (name: string): string[] => name.split(/[-_.]/).filter((word) => word && !FILLER.test(word));
  const words = names.filter((name) => /^[\p{L}\d._-]{1,100}$/u.test(name)).map(wordsOf);
  return words.find(({ length }) => length > 0)?.join('-') ?? FALLBACK;
}

function subjectOf(line: string[]): string {
  let isValue = false;
  for (const word of line) {
    if (isValue || SWITCH.test(word)) isValue = false;
    else if (word.startsWith('-')) isValue = true;
    else if (!RUNNER.test(programName(word).replace(/(?<=.)@.*/s, ''))) return word;
  }
  return '';
}

function hostLabels(url: string): string[] {
  const host = URL.parse(url)?.hostname ?? '';
  if (/^[\d.]+$/.test(host)) return [];
  const labels = host.split('.');
  return labels.length > 1 ? labels.slice(0, -1) : labels;
}

/** The most telling first, with no version, tag or extension. */
function packageParts(subject: string): string[] {
  const parts = subject.split(/[\\/]/).reverse();
  return parts.map((part) => part.replace(/^@|[@:=<>~[].*|\.(?:[cm]?[jt]s|py|exe|cmd|jar|git)$/gs, ''));
}
