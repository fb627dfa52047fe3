import type { Environment } from '@toolway/environment';
import { DEFAULT_SETTINGS } from '@toolway/settings';
import { NOTHING_APPLIED } from './applied-content.ts';
import type { DialectId } from './dialects/registry.ts';
import { Findings } from './findings.ts';
import { neededBy } from './inputs.ts';
import { plan } from './plan/plan.ts';
import type { ConfigFile } from './read-config-file.ts';

export interface ConfigCheck {
  path: string;
  /** Nothing when the file as a whole cannot be used. */
  dialect: DialectId | undefined;
  problems: string[];
  notes: string[];
  servers: { name: string; enabled: boolean; needs: string[] }[];
}

/** What a new hub would make of a file. It needs no hub and no database. */
export function checkConfigFile({ path, error = '', content }: ConfigFile, environment: Environment): ConfigCheck {
  if (!content) return { path, dialect: undefined, problems: [error], notes: [], servers: [] };
  const findings = new Findings([...content.findings]);
  const stored = { servers: [], groups: [], users: [], teams: [], keys: [], settings: DEFAULT_SETTINGS };
  const { servers } = plan({ declared: content.declarations, previous: NOTHING_APPLIED, stored, findings });
  return {
    path,
    dialect: content.dialect,
    problems: findings.sentences('problem'),
    notes: findings.sentences('note'),
    servers: servers.save.map((one) => ({
      name: one.name,
      enabled: one.enabled,
      needs: neededBy(one, environment.variables),
    })),
  };
}
