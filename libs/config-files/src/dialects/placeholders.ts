// Turns the placeholders of clients into ours. `${input:…}` is ours for a value that only the user can give.
import type { ServerFields } from '../applied-content.ts';

export type Rewrite = (text: string, field: string) => string;

export const EDITOR_VALUE =
  /\$\{((?:workspace(?:Folder|FolderBasename|Root)|userHome|cwd|execPath)|(?:workspaceFolder|config|command):[^${}]+)\}/;
export const SEPARATOR = /\$\{(?:pathSeparator|\/)\}/;
export const FILE_CONTENT = /\$\{(file:[^${}]+)\}/;
export const PLUGIN_VALUE = /\$\{(CLAUDE_(?:PLUGIN_ROOT|PLUGIN_DATA|PROJECT_DIR)|user_config\.[^${}]+)\}/;

const CLIENT_VALUES = [EDITOR_VALUE, FILE_CONTENT, PLUGIN_VALUE].map((one) => new RegExp(one, 'g'));
const SEPARATORS = new RegExp(SEPARATOR, 'g');

/** What a client knows of its own surroundings. Entries are pasted between clients, so any of them may have these. */
export const clientValues: Rewrite = (text) =>
  CLIENT_VALUES.reduce((result, value) => result.replace(value, '${input:$1}'), text.replace(SEPARATORS, '/'));

/** `$NAME` within a text. Not in a command or its arguments, where it may be meant for a shell, nor within a word. */
export const bareVariables: Rewrite = (text, field) => {
  const known = clientValues(text, field);
  if (field === 'command' || field === 'args') return known;
  return known.replace(/\$\{[^${}]*(?:\$\w+)?\}|(?<!\w)\$([A-Za-z_]\w*)/g, (whole, name?: string) =>
    name ? `\${${name}}` : whole,
  );
};

const FIELDS = ['command', 'args', 'env', 'cwd', 'url', 'headers', 'oauth', 'security', 'roots'];

/** Rewrites each text in which variables are resolved at launch. */
export function rewritten(server: ServerFields, rewrite: Rewrite): ServerFields {
  if (server.connection.literal) return server;
  const mapValues = <T extends object>(object: T, map: (value: unknown, key: string) => unknown): T =>
    Object.fromEntries(Object.entries(object).map(([key, value]) => [key, map(value, key)])) as T;
  const texts = (value: unknown, field: string): unknown => {
    if (typeof value === 'string') return rewrite(value, field);
    if (Array.isArray(value)) return value.map((one) => texts(one, field));
    return value && typeof value === 'object' ? mapValues(value, (one) => texts(one, field)) : value;
  };
  const fieldsOf = <T extends object>(holder: T): T =>
    mapValues(holder, (value, key) => {
      if (key === 'managedProcess' || key === 'openapi') return fieldsOf(value as object);
      return FIELDS.includes(key) ? texts(value, key) : value;
    });
  return { ...server, connection: fieldsOf(server.connection), instances: server.instances?.map(fieldsOf) };
}
