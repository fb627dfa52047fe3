import { invalid } from '@toolway/access';
import { serverFieldsSchema, type Server } from '@toolway/servers';
import { Findings, type Finding } from '../findings.ts';
import { exampleFields } from '../inputs.ts';
import { causeOf, parseConfig, type ConfigContent } from '../parse-config.ts';
import { firstLineOf } from '../syntax/parse-text.ts';
import { unfenced } from '../syntax/unfenced.ts';
import { restated } from './command-line.ts';

/** Narrower than what tells the syntax of a file, since a command may begin with a path, a quote or `NAME=`. */
const CONFIG_OPENING = /^(?:[{[]|\/[/*]|"[^"]*"\s*:|---|%YAML|[a-z_][\w.-]*:(?:\s|$)|[\w.-]+[ \t]+=)/;
const TOML_SERVERS = /^[ \t]*\[?mcp_servers[.\]]/m;

export interface ParsedServers {
  items: Omit<Server, 'id'>[];
  problems: string[];
  notes: string[];
}

const isConfig = (text: string): boolean => CONFIG_OPENING.test(firstLineOf(text)) || TOML_SERVERS.test(text);

function commandLineIn(text: string): string | undefined {
  if (isConfig(text)) return undefined;
  const block = unfenced(text, new Findings()) ?? text.trim().replace(/^`([^`]+)`$/, '$1');
  return isConfig(block) ? undefined : block;
}

function serversOf(
  { declarations, findings }: ConfigContent,
  word: (kept: Finding[], kind: Finding['kind']) => string[],
) {
  const { servers, groups, users, teams, keys, settings } = declarations;
  const items = servers.entries.map(({ value }) => serverFieldsSchema.parse(value));
  const kept = findings.filter(({ skipped }) => (skipped?.kind ?? 'server') === 'server');
  const notes = word(kept, 'note');
  if (settings.values.size > 0 || [groups, users, teams, keys].some(({ entries }) => entries.length > 0)) {
    notes.push('Only the servers are read. Import the text to take its groups, users, keys and settings too.');
  }
  for (const server of items) {
    const fields = exampleFields(server);
    if (fields.length > 0) notes.push(`"${server.name}" seems to have an example for a value in ${fields.join(', ')}.`);
  }
  return { items, problems: word(kept, 'problem'), notes };
}

const withPlaces = (kept: Finding[], kind: Finding['kind']): string[] => new Findings(kept).sentences(kind);
/** Their places are in a text that the user has never seen. */
const withoutPlaces = (kept: Finding[], kind: Finding['kind']): string[] =>
  kept.filter((one) => one.kind === kind).map(({ text }) => text);

/** The servers in what a user has copied from a README. Runs nothing, and resolves no variable. */
export function parseServers(text: string): ParsedServers {
  try {
    const line = commandLineIn(text);
    if (line === undefined) return serversOf(parseConfig(text, { variables: {} }), withPlaces);
    const { json, serverName } = restated(line);
    return serversOf(parseConfig(json, { variables: {}, serverName }), withoutPlaces);
  } catch (error) {
    throw invalid([{ field: 'text', detail: causeOf(error) }]);
  }
}
