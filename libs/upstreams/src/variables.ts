import { isHubVariable, type Variables } from '@toolway/environment';
import type { Connection } from '@toolway/servers';

const PLACEHOLDER = /\$\{(?:(input:[^{}]+)|(?:env:)?([A-Za-z_]\w*)(?::-([^}]*))?)\}/g;
const BARE = /^\$([A-Za-z_]\w*)$/;

function explain(name: string): string {
  if (name.startsWith('input:')) return `\${${name}} is an editor's prompt: replace it with a value or a \${VARIABLE}.`;
  if (isHubVariable(name)) return `${name} is the hub's own and is never given to a server: use another name.`;
  return `${name} is not set: set it in the hub's environment, or write \${${name}:-default}.`;
}

/** A definition names variables that have no value. */
export class MissingValueError extends Error {
  constructor(readonly variables: string[]) {
    super(variables.map(explain).join(' '));
  }
}

/** A definition with its placeholders replaced, and the variables that went into it. */
export function resolveVariables(
  connection: Connection,
  variables: Variables,
): { resolved: Connection; used: Record<string, string> } {
  const used = new Map<string, string>();
  const missing = new Set<string>();
  const isSet = (name: string): boolean => Object.hasOwn(variables, name) && variables[name] !== undefined;

  const valueOf = (name: string, fallback?: string): string => {
    const value = isSet(name) ? variables[name] : undefined;
    if (isHubVariable(name) || (value ?? fallback) === undefined) missing.add(name);
    else if (value) used.set(name, value);
    return value || (fallback ?? '');
  };
  const expand = (text: string): string => {
    const bare = BARE.exec(text)?.[1];
    if (bare !== undefined) return isSet(bare) ? valueOf(bare) : text;
    return text.replace(PLACEHOLDER, (_, input: string | undefined, name: string, fallback: string | undefined) => {
      if (input === undefined) return valueOf(name, fallback);
      missing.add(input);
      return '';
    });
  };
  const expandValues = (record: Record<string, string>): Record<string, string> =>
    Object.fromEntries(Object.entries(record).map(([name, value]) => [name, expand(value)]));

  const roots = connection.roots.map(expand);
  const resolved: Connection =
    connection.type === 'stdio'
      ? {
          ...connection,
          command: expand(connection.command),
          args: connection.args.map(expand),
          env: expandValues(connection.env),
          cwd: connection.cwd && expand(connection.cwd),
          roots,
        }
      : { ...connection, url: expand(connection.url), headers: expandValues(connection.headers), roots };
  if (missing.size > 0) throw new MissingValueError([...missing]);
  return { resolved, used: Object.fromEntries(used) };
}
