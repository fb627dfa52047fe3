// What a request says of its sender goes in `_meta` in the modern era, and nowhere in the legacy one.
import {
  isModern,
  membersOf,
  Meta,
  MODERN_REVISION,
  objectOf,
  toJsonText,
  type JsonText,
  type RequestOptions,
} from '@toolway/protocol';
import { CLIENT_INFO, type ClientRole } from './client-role.ts';

type Outgoing = [params: JsonText, options: RequestOptions];
type Members = Map<string, JsonText | undefined>;

const REVISION = toJsonText(MODERN_REVISION);
const HUB = toJsonText(CLIENT_INFO);
const SENDER_KEYS = [Meta.revision, Meta.clientInfo, Meta.capabilities, Meta.logLevel];

function withMeta(params: JsonText, options: RequestOptions, edit: (meta: Members) => void): Outgoing {
  const { progress } = options;
  const members: Members = progress ? new Map<string, JsonText>() : membersOf(params);
  const given = progress?.meta ?? members.get('_meta');
  const meta: Members = given?.startsWith('{') ? membersOf(given) : new Map<string, JsonText>();
  edit(meta);
  // The peer writes this `_meta` into the params itself, with its own token.
  if (progress) return [params, { ...options, progress: { token: progress.token, meta: objectOf(meta) } }];
  return [objectOf(members.set('_meta', meta.size > 0 ? objectOf(meta) : undefined)), options];
}

export function modernRequest(params: JsonText, options: RequestOptions, role: ClientRole): Outgoing {
  const { caller } = options;
  return withMeta(params, options, (meta) => {
    meta.set(Meta.revision, REVISION);
    meta.set(Meta.capabilities, caller ? role.passOn(caller.capabilities) : role.modernCapabilities);
    meta.set(Meta.logLevel, caller?.logLevel && `"${caller.logLevel}"`);
    if (!caller || !isModern(caller.revision)) meta.set(Meta.clientInfo, HUB);
  });
}

export const legacyRequest = (params: JsonText, options: RequestOptions): Outgoing =>
  withMeta(params, options, (meta) => {
    for (const key of SENDER_KEYS) meta.delete(key);
  });

/** The params of a modern request of the hub's own that has no others. */
export const bareModernParams = (role: ClientRole): JsonText => modernRequest('{}', { timeoutMs: 0 }, role)[0];
