import type { Item } from '../item.ts';
import type { Form } from '../syntax/parse-text.ts';
import { cherryStudio } from './clients/cherry-studio.ts';
import { claudeCode } from './clients/claude-code.ts';
import { cline, rooCode } from './clients/cline.ts';
import { codex } from './clients/codex.ts';
import { copilotCli } from './clients/copilot-cli.ts';
import { crush } from './clients/crush.ts';
import { geminiCli } from './clients/gemini-cli.ts';
import { hermes } from './clients/hermes.ts';
import { opencode } from './clients/opencode.ts';
import { anythingLlm, claudeDesktop, cursor, metaMcp, perplexity, warp, windsurf, zencoder } from './clients/plain.ts';
import { snippet } from './clients/snippet.ts';
import { vscode } from './clients/vscode.ts';
import { zed } from './clients/zed.ts';
import type { Dialect } from './dialect.ts';
import { lite } from './lite/lite.ts';
import { mcpSettings } from './mcp-settings.ts';
import { foreignWrapperIn, hasOwnLibrary, isServerEntry, valuesOf } from './shapes.ts';

/** No client has these, so with one of them a file is ours, whatever was pasted into it. */
const OWN_KEYS = ['groups', 'users', 'teams', 'bearerKeys', 'systemConfig', 'exportedBy'];
const PLAIN_KEYS = ['mcpServers', '$schema', 'prompts', 'resources'];

/** The first to recognise a file reads it. */
const DIALECTS = [
  lite,
  codex,
  hermes,
  // With a wrapper of their own.
  vscode,
  zed,
  crush,
  opencode,
  // With deny-lists beside the servers, which no other dialect would obey.
  claudeCode,
  geminiCli,
  // Told by a key or a value in an entry.
  cherryStudio,
  rooCode,
  cline,
  copilotCli,
  anythingLlm,
  metaMcp,
  windsurf,
  cursor,
  warp,
  perplexity,
  // Told by its other settings.
  claudeDesktop,
  snippet,
  mcpSettings,
  // Nothing tells these from the two above, so they read only a file that is said to be theirs.
  zencoder,
  { ...mcpSettings, id: 'mcphub', name: 'MCPHub' },
] as const satisfies readonly Dialect[];

export type DialectId = (typeof DIALECTS)[number]['id'];

export const DIALECT_IDS: readonly DialectId[] = DIALECTS.map(({ id }) => id).sort();

export const dialectNamed = (id: DialectId): Dialect<DialectId> | undefined => DIALECTS.find((one) => one.id === id);

export function dialectOf(root: Item, form: Form, isFollowed: boolean): Dialect<DialectId> | undefined {
  const hasWrapper = root.peek('mcpServers') !== undefined;
  // In a text with no wrapper, "teams" may be the name of a server.
  const hasOwnKey = OWN_KEYS.flatMap((key) => root.peek(key) ?? []).some((item) => hasWrapper || !isServerEntry(item));
  const isPlain = hasWrapper && valuesOf(root).every(({ key }) => PLAIN_KEYS.includes(String(key)));
  if (form.syntax === 'json' && (hasOwnKey || hasOwnLibrary(root) || (isFollowed && isPlain))) {
    // Read as ours, it would seem to have no servers, and to apply that would remove them all.
    return !hasWrapper && foreignWrapperIn(root) ? undefined : mcpSettings;
  }
  return DIALECTS.find((one: Dialect) => (one.syntax ?? 'json') === form.syntax && one.recognises(root, form));
}
