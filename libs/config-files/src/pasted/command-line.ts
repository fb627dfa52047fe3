import { programName } from '../program-name.ts';
import { commandsIn } from './shell-words.ts';

const MAX_LENGTH = 65_536;
const ADDRESS = /^[a-z][a-z\d+.-]*:\/\/\S+$/i;
const ASSIGNMENT = /^([A-Za-z_]\w*)=(.*)$/s;
const HEADER = /^([\w-]+):(?!\/\/)\s*(.*)$/s;
const CLIENTS = new Set(['claude', 'codex', 'gemini']);
/** The flags of `mcp add` that take one value, and the field that each sets. Toolway has no scopes. */
const FIELDS = new Map([
  ['-t', 'type'],
  ['--transport', 'type'],
  ['--url', 'url'],
  ['--bearer-token-env-var', 'bearer_token_env_var'],
  ['-s', undefined],
  ['--scope', undefined],
]);
/** The same, for the fields of `oauth`. */
const OAUTH_FIELDS = new Map([
  ['--client-id', 'clientId'],
  ['--callback-port', 'callbackPort'],
]);

/** One server, as a config file would have it. */
export interface Restated {
  json: string;
  serverName?: string | undefined;
}

type Pair = [name: string, value: string];

/** Takes the words that fit off the front. */
function takePairs(words: string[], form: RegExp): Pair[] {
  const count = words.findIndex((word) => !form.test(word));
  return words.splice(0, count < 0 ? words.length : count).map((word) => {
    const [, name = '', value = ''] = form.exec(word) ?? [];
    return [name, value];
  });
}

const mapOf = (pairs: Pair[]): object | undefined => (pairs.length > 0 ? Object.fromEntries(pairs) : undefined);

/** What follows `claude mcp add`: flags, a name, and an address or a command. */
function added(words: string[]): Restated {
  const [env, headers]: [Pair[], Pair[]] = [[], []];
  const entry: Record<string, unknown> = {};
  const oauth: Pair[] = [];
  let serverName: string | undefined;
  for (let word = words.shift(); word !== undefined; word = words.shift()) {
    const [, flag = word, value] = /^(--[\w-]+)=(.*)$/s.exec(word) ?? [];
    if (value !== undefined) words.unshift(value);
    if (flag === '-e' || flag === '--env') env.push(...takePairs(words, ASSIGNMENT));
    else if (flag === '-H' || flag === '--header') headers.push(...takePairs(words, HEADER));
    else if (OAUTH_FIELDS.has(flag)) oauth.push([OAUTH_FIELDS.get(flag) ?? '', words.shift() ?? '']);
    // It has no value: Claude Code asks for the secret.
    else if (flag === '--client-secret') oauth.push(['clientSecret', '${input:client secret}']);
    else if (FIELDS.has(flag)) {
      const [field, given] = [FIELDS.get(flag), words.shift()];
      if (field) entry[field] = given;
    } else if (flag === '--') continue;
    else if (flag.startsWith('-'))
      throw new Error(`the flag ${flag.slice(0, 40)} of "mcp add" is not known. Take it out`);
    else if (ADDRESS.test(word)) entry.url = word;
    else if (serverName === undefined) serverName = word;
    else Object.assign(entry, { command: word, args: words.splice(0).filter((one, at) => at > 0 || one !== '--') });
  }
  if (!entry.url && !entry.command) throw new Error('"mcp add" needs a name, and then a command or an address');
  return {
    json: JSON.stringify({ ...entry, env: mapOf(env), headers: mapOf(headers), oauth: mapOf(oauth) }),
    serverName,
  };
}

/** Restates a command line or an address. Throws for what only a shell could run. */
export function restated(text: string): Restated {
  if (text.length > MAX_LENGTH) throw new Error(`a command line may have ${MAX_LENGTH} characters`);
  if (ADDRESS.test(text.trim())) return { json: JSON.stringify({ url: text.trim() }) };

  const env: Pair[] = [];
  const commands = commandsIn(text).filter((words) => {
    if (words[0] === 'export' || (words[0] === 'env' && ASSIGNMENT.test(words[1] ?? ''))) words.shift();
    env.push(...takePairs(words, ASSIGNMENT));
    return words.length > 0;
  });
  if (commands.length > 1) throw new Error('it holds several commands. Give only the one that starts the server');
  const [command, ...args] = commands[0] ?? [];
  if (command === undefined) throw new Error('it holds no command, address or definition');

  const [noun, verb, ...rest] = args;
  if (CLIENTS.has(programName(command)) && noun === 'mcp') {
    if (verb === 'add') return added(rest);
    const at = rest.findIndex((word) => word.trimStart().startsWith('{'));
    const isName = (word: string, place: number): boolean =>
      place !== at && !word.startsWith('-') && !FIELDS.has(rest[place - 1] ?? '');
    if (verb === 'add-json') return { json: rest[at] ?? '', serverName: rest.find(isName) };
  }
  const isAddress = args.length === 0 && ADDRESS.test(command);
  return { json: JSON.stringify(isAddress ? { url: command } : { command, args, env: mapOf(env) }) };
}
