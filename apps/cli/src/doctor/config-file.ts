import { addressIn, checkConfigFile, locateConfigFile, readConfigFile, type ApplyResult } from '@toolway/config-files';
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

/** For each problem and note of a file, or that it has none. */
export function configFindings({ path, applied, problems, notes }: ApplyResult): Finding[] {
  const remedy = applied
    ? 'Mend that entry. The rest of the file is applied.'
    : 'Mend the file, or name another with --config.';
  const findings = [
    ...problems.map((text) => failure(CHECK, applied ? `${path}: ${text}` : text, remedy)),
    ...notes.map((text) => warning(CHECK, `${path}: ${text}`, 'If that is not what you meant, change the file.')),
  ];
  return findings.length > 0 ? findings : [ok(CHECK, path)];
}

export async function readDeclared(environment: Environment): Promise<Declared> {
  const location = await locateConfigFile(environment);
  const file = location && (await readConfigFile(location, environment));
  const check = file && checkConfigFile(file, environment);
  const { servers, settings, databaseUrl } = file?.content?.declarations ?? {};
  return {
    findings: check
      ? configFindings({ ...check, applied: check.dialect !== undefined })
      : [ok(CHECK, 'there is no config file')],
    servers: servers?.entries.map(({ value: { audience, unread, ...server } }) => server) ?? [],
    settings: { ...DEFAULT_SETTINGS, ...Object.fromEntries(settings?.values ?? []) },
    databaseUrl,
    address: environment.withAddress(await addressIn(file, environment)),
  };
}
