import type { RegistryEntries, RegistryEntry, RegistryProposal } from '@toolway/registry';
import { printFacts, printTable, type Columns } from '../output/table.ts';
import { print, printableLine, tell } from '../output/terminal.ts';
import { timeText } from '../output/words.ts';

type Summary = RegistryEntries['items'][number];
export type Way = RegistryEntry['ways'][number];
export type Field = Way['fields'][number];

const MOST_VERSIONS = 10;

const installedText = ({ installed }: Summary): string =>
  installed.map(({ server, version }) => `${server} (${version})`).join(', ');

export const ENTRY_COLUMNS: Columns<Summary> = {
  name: ({ name }) => name,
  version: ({ version }) => version,
  ways: ({ kinds }) => kinds.join(', ') || 'none',
  installed: installedText,
  description: ({ status, description }) => (status === 'active' ? description : `(${status}) ${description}`),
};

const FIELD_COLUMNS: Columns<Field> = {
  value: ({ id }) => id,
  needs: ({ isRequired, isSecret, isRepeated, format, choices }) =>
    [
      isRequired ? 'required' : 'optional',
      isSecret && 'secret',
      isRepeated && 'repeatable',
      choices.join('|') || (format !== 'string' && format),
    ]
      .filter(Boolean)
      .join(', '),
  default: (field) => field.default ?? '',
  description: ({ description }) => description,
};

export function printEntry(entry: RegistryEntry): void {
  const { name, title, description, version, versions, status, statusMessage, updatedAt, websiteUrl, repositoryUrl } =
    entry;
  const more = versions.length > MOST_VERSIONS ? ` and ${versions.length - MOST_VERSIONS} more` : '';
  printFacts({
    Name: name,
    Title: title ?? undefined,
    Description: description,
    Version: version,
    Versions: versions.slice(0, MOST_VERSIONS).join(', ') + more,
    Status: status === 'active' ? undefined : { text: `${status}. ${statusMessage ?? ''}`.trim(), style: 'yellow' },
    Updated: Number.isNaN(Date.parse(updatedAt ?? '')) ? undefined : timeText(updatedAt),
    Website: websiteUrl ?? undefined,
    Repository: repositoryUrl ?? undefined,
    Installed: installedText(entry),
  });
  for (const { id, identifier, transport, unsupported, fields } of entry.ways) {
    print(`\n${printableLine(`Way ${id}: ${identifier}${transport ? ` (${transport})` : ''}`)}`);
    if (unsupported) print(printableLine(`It cannot be installed. ${unsupported}`));
    else if (fields.length > 0) printTable(fields, FIELD_COLUMNS);
  }
}

/** Each on one line, so that no text of an entry can pass for the command. */
export function tellProposal({ definition, command, url, warnings }: RegistryProposal): void {
  tell(printableLine(`Server:   ${definition.name}`));
  if (command !== null) tell(printableLine(`Runs:     ${command}`));
  if (url !== null) tell(printableLine(`Connects: ${url}`));
  for (const warning of warnings) tell(printableLine(`Warning:  ${warning}`));
}
