import { isHubVariable, type Variables } from '@toolway/environment';
import type { Connection, Program } from '@toolway/servers';
import { Failure } from './failure.ts';

const PLACEHOLDER = /\$\{(?:(input:[^{}]+)|(?:env:)?([A-Za-z_]\w*)(?::-([^}]*))?)\}/g;
const BARE = /^\$([A-Za-z_]\w*)$/;

function explain(name: string): [reason: string, remedy: string] {
  if (name.startsWith('input:')) {
    return [`\${${name}} is an editor's prompt.`, 'Replace it with a value or a ${VARIABLE}.'];
  }
  if (isHubVariable(name)) return [`${name} is the hub's own and is never given to a server.`, 'Use another name.'];
  return [`${name} is not set.`, "Set it in the hub's environment and restart the hub, or write ${NAME:-default}."];
}

function missingValues(names: string[]): Failure {
  const explained = names.map(explain);
  const remedies = new Set(explained.map(([, remedy]) => remedy));
  return new Failure('missing_value', explained.map(([reason]) => reason).join(' '), [...remedies].join(' '));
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

  const expandProgram = <Given extends Program>(program: Given): Given => ({
    ...program,
    command: expand(program.command),
    args: program.args.map(expand),
    env: expandValues(program.env),
    cwd: program.cwd && expand(program.cwd),
  });

  const roots = connection.roots.map(expand);
  const resolved: Connection =
    connection.type === 'stdio'
      ? { ...expandProgram(connection), roots }
      : {
          ...connection,
          url: expand(connection.url),
          headers: expandValues(connection.headers),
          managedProcess: connection.managedProcess && expandProgram(connection.managedProcess),
          roots,
        };
  if (missing.size > 0) throw missingValues([...missing]);
  return { resolved, used: Object.fromEntries(used) };
}
