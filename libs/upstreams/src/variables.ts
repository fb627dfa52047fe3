import { isHubVariable, type Variables } from '@toolway/environment';
import { resolvePlaceholders, type Connection } from '@toolway/servers';
import { Failure } from './failure.ts';

function explain(name: string): [reason: string, remedy: string] {
  if (name.startsWith('input:')) {
    return [`\${${name}} has not been filled in.`, 'Replace it with a value or a ${VARIABLE}.'];
  }
  if (isHubVariable(name)) return [`${name} is the hub's own and is never given to a server.`, 'Use another name.'];
  return [`${name} is not set.`, "Set it in the hub's environment and restart the hub, or write ${NAME:-default}."];
}

/** A definition with its placeholders replaced, and the variables that went into it. */
export function resolveVariables(
  connection: Connection,
  variables: Variables,
): { resolved: Connection; used: Record<string, string> } {
  const { missing, ...resolution } = resolvePlaceholders(connection, variables);
  if (missing.length === 0) return resolution;
  const explained = missing.map(explain);
  const remedies = new Set(explained.map(([, remedy]) => remedy));
  throw new Failure('missing_value', explained.map(([reason]) => reason).join(' '), [...remedies].join(' '));
}
