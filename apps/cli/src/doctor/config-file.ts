import { locateConfigFile, readConfigFile } from '@toolway/config-files';
import type { Environment } from '@toolway/environment';
import type { ServerInput } from '@toolway/servers';
import { DEFAULT_SETTINGS, type Settings } from '@toolway/settings';
import { failure, ok, warning, type Finding } from './finding.ts';

const CHECK = 'Config';

/** What a start would take from the config file. */
export interface Declared {
  readonly findings: Finding[];
  readonly servers: Omit<ServerInput, 'id'>[];
  readonly settings: Settings;
  readonly databaseUrl: string | undefined;
  /** Where the hub would listen. */
  readonly address: Pick<Environment, 'host' | 'port'>;
}

export async function readDeclared(environment: Environment): Promise<Declared> {
  const nothing = { servers: [], settings: DEFAULT_SETTINGS, databaseUrl: undefined, address: environment };
  const location = await locateConfigFile(environment);
  if (!location) return { ...nothing, findings: [ok(CHECK, 'there is no config file')] };
  const { path, error = '', content } = await readConfigFile(location, environment);
  if (!content) {
    const cause = error.replace(/ Nothing was changed\.$/, '');
    return { ...nothing, findings: [failure(CHECK, cause, 'Mend the file, or name another with --config.')] };
  }

  const { servers, settings, databaseUrl } = content.declarations;
  const findings = content.findings.map(({ kind, line, column, text }) => {
    const detail = `${path}, line ${line}, column ${column}: ${text}`;
    return kind === 'problem'
      ? failure(CHECK, detail, 'Mend that entry. The rest of the file is applied.')
      : warning(CHECK, detail, 'If that is not what you meant, change the file.');
  });
  return {
    ...nothing,
    findings: findings.length > 0 ? findings : [ok(CHECK, path)],
    servers: servers.entries.map(({ value: { audience, ...server } }) => server),
    settings: { ...DEFAULT_SETTINGS, ...Object.fromEntries(settings.values) },
    databaseUrl,
  };
}
