import type { Command } from 'commander';
import { usageError } from '../failure.ts';
import type { Refusal } from './refusal.ts';

/** The flags that set a field of the REST API, or what lies below it, where they are not spelled as it is. */
const FLAGS: Record<string, string[]> = {
  url: ['base-url'],
  type: ['transport'],
  headers: ['header'],
  tags: ['tag'],
  'managedProcess.env': ['env'],
  'managedProcess.cwd': ['cwd'],
  'options.timeout': ['timeout'],
  'oauth.scopes': ['oauth-scope'],
  'openapi.operations': ['operation'],
  'openapi.exceptOperations': ['except-operation'],
  'openapi.security.value': ['auth-secret'],
  'openapi.security': ['auth'],
  'perUser.headers': ['per-user-header'],
  'grant.groups': ['group'],
  'grant.servers': ['server'],
  'limits.callsPerMinute': ['calls-per-minute'],
  'limits.callsPerDay': ['calls-per-day'],
  members: ['server', 'member', 'add-server', 'add-member'],
  rules: ['rule', 'add-rule'],
  providerGroups: ['provider-group'],
  'identity.issuer': ['issuer'],
  'identity.subject': ['subject'],
  username: ['name'],
  serverName: ['server-name', 'name'],
  expiresAt: ['expires'],
  overlapMs: ['overlap'],
  redirectUris: ['redirect-uri'],
  ids: ['id'],
  values: ['value'],
};

/** For the fields that an argument sets. */
const ARGUMENTS: Record<string, string> = { url: 'the address', uri: 'the URI', q: 'the text', username: 'name' };

const dashed = (field: string): string => field.replace(/\.|(?=[A-Z])/g, '-').toLowerCase();

/** `isMissing` also finds a flag that was not given. */
function nameOf(command: Command, field: string, isMissing: boolean): string {
  const parts = field.replace(/^(connection\.)?((prompts|resources)\.\d+\.)?/, '').split('.');
  for (let length = parts.length; length > 0; length--) {
    const path = parts.slice(0, length).join('.');
    const names = Object.hasOwn(FLAGS, path) ? FLAGS[path] : [dashed(path)];
    const option = command.options.find(
      (one) =>
        !one.negate &&
        names?.includes(one.name()) &&
        (isMissing || command.getOptionValueSource(one.attributeName()) === 'cli'),
    );
    if (option) return [option.long, ...(path === 'values' ? parts.slice(length) : [])].join(' ');
  }
  const path = parts.join('.');
  return Object.hasOwn(ARGUMENTS, path) ? (ARGUMENTS[path] ?? path) : path;
}

/** The hub names the fields of its API. Whoever has not written those in JSON knows them by their flags. */
export function withFlagNames(refusal: Refusal, command: Command): Error {
  const { patch, json } = command.opts();
  if (patch !== undefined || typeof json === 'object') return refusal;
  const lines = refusal.faults.map(({ field, detail }) =>
    field ? `${nameOf(command, field, detail.startsWith('is required'))}: ${detail}` : detail,
  );
  return usageError(lines.join('\n'));
}
