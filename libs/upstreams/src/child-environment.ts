import { isInheritable, type Variables } from '@toolway/environment';
import type { Program } from '@toolway/servers';
import type { OpenOptions } from './upstream.ts';

const anyOf = (...lists: string[]): RegExp => new RegExp(`^(${lists.join(' ').replaceAll(' ', '|')})$`, 'i');

const STANDARD = anyOf(
  'PATH HOME USER LOGNAME SHELL TERM TZ LANG LANGUAGE LC_.+ TMPDIR TMP TEMP XDG_.+',
  '(HTTP|HTTPS|ALL|NO)_PROXY NODE_USE_ENV_PROXY',
  'NODE_EXTRA_CA_CERTS NODE_USE_SYSTEM_CA (NIX_)?SSL_CERT_(FILE|DIR) (REQUESTS|CURL)_CA_BUNDLE GIT_SSL_CAINFO',
  'NPM_CONFIG_.+ COREPACK_(HOME|NPM_REGISTRY) PIP_.+ PIPX_.+ UV_(?!PUBLISH_).+',
  // Version managers put shims on the path that do not work without these.
  'NVM_DIR VOLTA_HOME PYENV_ROOT (ASDF|MISE)_DATA_DIR JAVA_HOME DOTNET_ROOT',
  'DISPLAY WAYLAND_DISPLAY XAUTHORITY PLAYWRIGHT_BROWSERS_PATH',
  'PATHEXT COMSPEC SYSTEMROOT SYSTEMDRIVE WINDIR OS PROCESSOR_ARCHITECTURE NUMBER_OF_PROCESSORS',
  'USERNAME USERPROFILE HOMEDRIVE HOMEPATH (LOCAL)?APPDATA PROGRAMDATA PROGRAMW6432 PROGRAMFILES(\\(X86\\))?',
);

/** What `npm start` or `npx` says of the run that started the hub. A child's npx would take it as its own orders. */
const NPM_RUN = anyOf(
  'INIT_CWD npm_(package_.+|lifecycle_.+|command|execpath|node_execpath)',
  'npm_config_(local_prefix|call|package|yes|argv|global|loglevel|user_agent|npm_version|node_gyp)',
  'npm_config_(workspaces?|include_workspace_root|if_present|allow_scripts)',
);

/** For each mirror, the variables that name it. */
const MIRRORS = [
  { setting: 'npmRegistry', name: 'npm_config_registry', spellings: anyOf('npm_config_registry') },
  { setting: 'pythonIndexUrl', name: 'UV_DEFAULT_INDEX', spellings: anyOf('UV_DEFAULT_INDEX UV_INDEX_URL') },
  { setting: 'pythonIndexUrl', name: 'PIP_INDEX_URL', spellings: anyOf('PIP_INDEX_URL') },
] as const;

export const isStandardVariable = (name: string): boolean => STANDARD.test(name);

/** Windows, npm and the readers of proxy variables take two names that differ only in case for one. */
const identityOf = (name: string): string =>
  process.platform === 'win32' || /^npm_config_|_proxy$/i.test(name) ? name.toLowerCase() : name;

/** A child's variables: its own, over the mirrors, over what it inherits. */
export function childEnvironment(
  { env, inheritEnv }: Program,
  variables: Variables,
  install: OpenOptions['install'],
): Record<string, string> {
  const own = Object.keys(env);
  const overridden = new Set(own.map(identityOf));
  const named = new Set(Array.isArray(inheritEnv) ? inheritEnv.map(identityOf) : []);
  const inherits = (name: string): boolean =>
    named.has(identityOf(name)) || ((inheritEnv === true || STANDARD.test(name)) && !NPM_RUN.test(name));

  let entries = Object.entries(variables).flatMap(([name, value]): [string, string][] =>
    value !== undefined && inherits(name) && isInheritable(name) && !overridden.has(identityOf(name))
      ? [[name, value]]
      : [],
  );
  for (const { setting, name, spellings } of MIRRORS) {
    const hasOwn = own.some((one) => spellings.test(one));
    if (hasOwn || install[setting]) entries = entries.filter(([one]) => !spellings.test(one));
    if (!hasOwn && install[setting]) entries.push([name, install[setting]]);
  }
  return { ...Object.fromEntries(entries), ...env };
}
