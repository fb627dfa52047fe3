import { LANGUAGES, milliseconds, settingsSchema, type Language, type SettingKey } from '@toolway/settings';
import { z } from 'zod';
import type { Findings } from '../../findings.ts';
import type { Item } from '../../item.ts';
import { readNetworks, THIS_MACHINE } from '../networks.ts';
import { SettingsReader } from '../settings-reader.ts';

const DEFAULT_PORT = 7788;
const DEFAULT_NETWORKS = [THIS_MACHINE, '10.0.0.0/8', '172.16.0.0/12', '192.168.0.0/16'];
const PORT_RULE = 'must be a port number from 0 to 65535';
const portSchema = z.int(PORT_RULE).min(0, PORT_RULE).max(65_535, PORT_RULE);

/** Where a Lite file has the settings that need no translation. */
const PATHS: readonly (readonly [string, SettingKey])[] = [
  ['system.logging.level', 'logging.level'],
  ['settings.logging.level', 'logging.level'],
  ['settings.language.autoDetect', 'detectLanguage'],
  ['system.session.defaultSessionMode', 'sessions.defaultMode'],
  ['system.session.sessionModeRules.stateful', 'sessions.statefulUserAgents'],
  ['system.session.sessionModeRules.stateless', 'sessions.statelessUserAgents'],
  ['security.idleConnectionTimeout', 'sessions.idleTimeoutMs'],
  ['gateway.proxyTimeout', 'calls.timeoutMs'],
  ['gateway.rateLimit.windowMs', 'rateLimit.windowMs'],
];

/** Never throws. What is not an object on the way stays unasked, and so is reported. */
function find(root: Item, path: string): Item | undefined {
  const found = path.split('.').reduce<Item | undefined>((above, key) => above?.peek(key), root);
  for (let item = found; item; item = item.parent) item.ask();
  return found?.isUnset ? undefined : found;
}

export function readLiteSettings(root: Item, findings: Findings) {
  const settings = new SettingsReader(findings);
  const set = (
    path: string,
    key: SettingKey,
    read = (item: Item) => item.parse<unknown>(settingsSchema.shape[key]),
  ) => {
    const item = find(root, path);
    if (item) settings.set(key, item, () => read(item));
  };
  const valueAt = <Value>(path: string, schema: z.ZodType<Value>): Value | undefined => {
    const item = find(root, path);
    let value: Value | undefined;
    if (item) settings.guarded(item, [], () => (value = item.parse(schema)));
    return value;
  };

  settings.imply('routing.enableBearerAuth', false);
  settings.imply('routing.globalMode', 'browse');
  settings.imply('routing.allowedNetworks', DEFAULT_NETWORKS);
  set('security.allowedNetworks', 'routing.allowedNetworks', (list) => readNetworks(list, findings));

  const fallback = find(root, 'settings.language.fallback');
  if (find(root, 'system.language')) settings.imply('detectLanguage', false);
  for (const path of ['system.language', 'settings.language.current']) {
    set(path, 'language', (item) => readLanguage(item, fallback));
  }
  for (const [path, key] of PATHS) set(path, key);
  const isLimited = valueAt('gateway.rateLimit.enabled', z.boolean()) ?? true;
  set('gateway.rateLimit.maxRequests', 'rateLimit.maxRequests', isLimited ? undefined : () => 0);

  return {
    settings,
    address: {
      host: valueAt('system.host', z.string().trim()),
      port: valueAt('system.port', portSchema) ?? DEFAULT_PORT,
    },
    startTimeout: valueAt('system.startup.readyTimeout', milliseconds),
  };
}

function readLanguage(stated: Item, fallback: Item | undefined): Language {
  const tags = [stated.text(), fallback?.text()].map((tag) => tag?.toLowerCase().split(/[-_]/)[0]);
  const language = tags.find((tag): tag is Language => LANGUAGES.some((one) => one === tag));
  if (language) return language;
  throw stated.fault(`must be one of ${LANGUAGES.join(', ')}`);
}
