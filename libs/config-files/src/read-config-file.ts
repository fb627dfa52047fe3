import { hash } from 'node:crypto';
import { readFile, stat } from 'node:fs/promises';
import { describeError, type Environment, type Variables } from '@toolway/environment';
import type { Declarations } from './declarations.ts';
import type { Dialect } from './dialects/dialect.ts';
import { mcpSettings } from './dialects/mcp-settings.ts';
import { attempt } from './dialects/read-section.ts';
import { Fault, Findings, type Finding } from './findings.ts';
import type { Item } from './item.ts';
import type { ConfigLocation } from './locate-config-file.ts';
import { fragmentFault, isServerEntry, shapeFault } from './misshapen.ts';
import { parseJsonc } from './parse-jsonc.ts';

const MAX_MIB = 16;
const DIALECTS: readonly Dialect[] = [mcpSettings];

export interface ConfigContent {
  declarations: Declarations;
  findings: readonly Finding[];
  /** Tells this version of the file from any other, even one that differs only in a comment. */
  fingerprint: string;
}

/** Has either an `error` or a `content`. */
export interface ConfigFile extends ConfigLocation {
  /** Why the file as a whole cannot be used, as a sentence. */
  error?: string;
  content?: ConfigContent;
}

/** Never throws: a file that cannot be used comes back with an `error`. */
export async function readConfigFile(location: ConfigLocation, environment: Environment): Promise<ConfigFile> {
  try {
    return { ...location, content: interpret(await readText(location.path), environment.variables) };
  } catch (error) {
    return { ...location, error: `Cannot use ${location.path}: ${causeOf(error)}. Nothing was changed.` };
  }
}

async function readText(path: string): Promise<string> {
  const stats = await stat(path);
  if (!stats.isFile()) throw new Error(stats.isDirectory() ? 'it is a folder, not a file' : 'it is not a regular file');
  if (stats.size > MAX_MIB * 1024 * 1024) throw new Error(`it is larger than the limit of ${MAX_MIB} MiB`);
  return new TextDecoder('utf-8', { fatal: true }).decode(await readFile(path));
}

function causeOf(error: unknown): string {
  if (error instanceof Fault) return `line ${error.place.line}, column ${error.place.column}: ${error.message}`;
  switch ((error as NodeJS.ErrnoException).code) {
    case 'ENOENT':
      return 'there is no such file';
    case 'EACCES':
      return "the hub's user may not read it";
    case 'ERR_ENCODING_INVALID_ENCODED_DATA':
      return 'it is not in UTF-8; save it with that encoding';
    default:
      return describeError(error);
  }
}

function interpret(text: string, variables: Variables): ConfigContent {
  const findings = new Findings();
  const root = attempt(
    () => parseJsonc(text, findings),
    (fault) => {
      throw fragmentFault(text) ?? fault;
    },
  );
  if (!root) throw new Error('it is empty');
  const dialect = DIALECTS.find((one) => one.recognises(root));
  if (!dialect) throw shapeFault(root);
  const declarations = dialect.read(root, { findings, variables });
  noteUnasked(root, findings);
  // A token may come from a variable, so the text alone does not tell two versions apart.
  const tokenHashes = declarations.keys.entries.map(({ value }) => value.tokenHash);
  return { declarations, findings: findings.all, fingerprint: hash('sha256', text + tokenHashes.join(), 'base64url') };
}

/** One note for a key, in however many entries it stands. */
function noteUnasked(root: Item, findings: Findings): void {
  const alike = new Map<string, { first: Item; others: number }>();
  for (const item of root.unasked()) {
    const isSetting = item.path.startsWith('systemConfig.') || item.parent === root;
    const kind = isSetting ? item.path : `${item.path.split(/[.[]/, 1).join()} ${item.key}`;
    const seen = alike.get(kind);
    if (seen) seen.others++;
    else alike.set(kind, { first: item, others: 0 });
  }
  for (const { first, others } of alike.values()) {
    const elsewhere = others === 0 ? '' : `, here or in ${others} other ${others === 1 ? 'place' : 'places'}`;
    const advice =
      first.parent === root && isServerEntry(first) ? ' If it is a server, move it into "mcpServers".' : '';
    findings.note(first, `${first.path} is not acted on${elsewhere}.${advice}`);
  }
}
