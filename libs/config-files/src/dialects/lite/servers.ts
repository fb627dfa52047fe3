import { connectionSchema, nameSchema, serverFieldsSchema } from '@toolway/servers';
import { milliseconds } from '@toolway/settings';
import { parseArgsStringToArgv } from 'string-argv';
import type { ServerFields } from '../../applied-content.ts';
import type { DeclaredServer, Section } from '../../declarations.ts';
import type { Findings } from '../../findings.ts';
import type { Item } from '../../item.ts';
import { readConnection } from '../connection.ts';
import { readOverrides } from '../overrides.ts';
import { readSection } from '../read-section.ts';

type Connection = ServerFields['connection'];

const RUNTIME_STATE = ['index', 'timestamp', 'pid', 'startTime'];
const strategySchema = serverFieldsSchema.shape.instanceSelectionStrategy;

export function readLiteServers(
  section: Item,
  startTimeout: number | undefined,
  findings: Findings,
): Section<DeclaredServer> {
  return readSection(section, findings, {
    noun: 'server',
    itemsOf: () => (section.isList ? section.list() : section.fields().values()),
    identify: (entry) => (section.isList ? (entry.peek('id') ?? entry.peek('name'))?.text() : String(entry.key)),
    read(entry) {
      const id = section.isList ? entry.get('id').text() : undefined;
      const stated = section.isList ? (entry.get('name').text() ?? id ?? entry.get('name').requiredText()) : entry.key;
      const name = entry.check(nameSchema, stated);
      const fields = readServer(entry, name, startTimeout);
      return { key: id ?? name, name, value: { ...fields, audience: { everyone: false, owner: undefined } } };
    },
  });
}

function readServer(entry: Item, name: string, startTimeout: number | undefined): ServerFields {
  const template = entry.get('template').isUnset ? entry : entry.get('template');
  const connection = { ...(readLaunchedByLine(template) ?? readConnection(template)), literal: true };
  const strategies = [template, entry].map((holder) => holder.get('instanceSelectionStrategy').parse(strategySchema));
  const fields: ServerFields = {
    name,
    description: template.get('description').text(),
    enabled: entry.get('enabled').boolean(),
    tags: entry.get('tags').textsByName(),
    connection,
    instances: entry
      .get('instances')
      .list()
      .map((item, place) => readInstance(item, place, connection)),
    instanceSelectionStrategy: strategies.find(Boolean) ?? 'random',
    options: { timeout: template.get('timeout').parse(milliseconds), startTimeout },
    ...readOverrides(template, []),
    // Despite its older name, this list grants and denies nothing.
    pinnedTools: template.get('aggregatedTools', 'allowedTools').texts(),
  };
  template.check(connectionSchema, connection);
  entry.check(serverFieldsSchema, fields);
  return fields;
}

/** A stdio server of the README's form, whose whole command line stands in `managedProcess`. */
function readLaunchedByLine(entry: Item): Connection | undefined {
  const program = entry.get('managedProcess');
  if (program.isUnset) return undefined;
  const isStdio = entry.get('transport').text() === 'stdio' || program.get('processType').text() === 'stdio';
  if (!isStdio && !entry.get('endpoint', 'url').isUnset) return undefined;
  program.get('managedMode');
  program.get('processType');
  const [command = '', ...args] = parseArgsStringToArgv(program.get('command').requiredText());
  const env = { ...entry.get('env').textsByName(), ...program.get('env').textsByName() };
  return { type: 'stdio', command, args: [...args, ...(program.get('args').texts() ?? [])], env };
}

/** What means nothing for this kind of connection is not read, and so is reported. */
function readInstance(
  item: Item,
  place: number,
  connection: Connection,
): NonNullable<ServerFields['instances']>[number] {
  for (const key of RUNTIME_STATE) item.get(key);
  const hasProcess =
    connection.type === 'stdio' || (connection.type !== 'library' && connection.managedProcess !== undefined);
  return {
    id: item.get('id', 'index').text() ?? String(place),
    displayName: item.get('displayName').text(),
    enabled: item.get('enabled').boolean(),
    tags: item.get('tags').textsByName(),
    ...(hasProcess && { args: item.get('args').texts(), env: item.get('env').textsByName() }),
    ...(connection.type !== 'stdio' && { headers: item.get('headers').textsByName() }),
  };
}
