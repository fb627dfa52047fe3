import { hash } from 'node:crypto';
import { describeError, type Variables } from '@toolway/environment';
import type { Declarations } from './declarations.ts';
import { dialectNamed, dialectOf, type DialectId } from './dialects/registry.ts';
import { Fault, Findings, type Finding } from './findings.ts';
import { shapeFault } from './misshapen.ts';
import { noteRemarks, noteUnasked } from './notes.ts';
import { parseText } from './syntax/parse-text.ts';

export const MAX_MIB = 16;

export interface ConfigContent {
  dialect: DialectId;
  declarations: Declarations;
  findings: readonly Finding[];
  /** Tells this version of the file from any other, even one that differs only in a comment. */
  fingerprint: string;
}

export interface ParseOptions {
  variables: Variables;
  /** By default it is told by the shape of the text. */
  dialect?: DialectId;
  /** For a text that is one server with no name. */
  serverName?: string;
  /** A hub runs from it, so what is pasted into one entry must not change how the others are read. */
  isFollowed?: boolean;
}

/** Runs nothing and reads no file. Throws if the text as a whole cannot be used; `causeOf` words the error. */
export function parseConfig(
  written: string,
  { variables, dialect: named, serverName, isFollowed = false }: ParseOptions,
): ConfigContent {
  if (Buffer.byteLength(written) > MAX_MIB * 2 ** 20) throw new Error(`it is larger than the limit of ${MAX_MIB} MiB`);
  const text = written.replace(/^\uFEFF/, '');
  const findings = new Findings();
  const { root, form } = parseText(text, findings);
  const dialect = named ? dialectNamed(named) : dialectOf(root, form, isFollowed);
  if (!dialect) throw shapeFault(root, form);
  const declarations = dialect.read(root, { findings, variables, serverName });
  // In the wrong dialect a file seems to hold nothing, and to apply that would remove every server.
  const { entries, held } = declarations.servers;
  if (named && entries.length === 0 && held !== 'all' && held.size === 0 && !dialect.recognises(root, form)) {
    throw new Fault(root, `this holds no servers in the form of ${dialect.name}`);
  }
  noteRemarks(root, findings);
  noteUnasked(root, findings);
  // A token may come from a variable, so the text alone does not tell two versions apart.
  const tokenHashes = declarations.keys.entries.map(({ value }) => value.tokenHash);
  const fingerprint = hash('sha256', text + tokenHashes.join(), 'base64url');
  return { dialect: dialect.id, declarations, findings: findings.all, fingerprint };
}

/** Why a text or a file cannot be used, in words that follow a colon. */
export function causeOf(error: unknown): string {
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
