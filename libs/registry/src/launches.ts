import type { Form } from './form.ts';
import { runnerOptionsOf, type RunnerOptions } from './runner-options.ts';
import { RUNNERS, Unsupported } from './runners.ts';
import type { Argument, Package, Pair, Remote } from './server-json.ts';

type Texts = Record<string, string>;

/** Variables that the runner, or the system, reads before the package does. */
const STEERING = /^(npm_config_|uv_|pip_|docker_|ld_|dyld_|(node_options|pythonpath|path|home|https?_proxy)(=|$))/i;

export interface Launch {
  readonly program?: { command: string; args: string[]; env: Texts };
  readonly remote?: { type: Remote['type']; url: string; headers: Texts };
  readonly warnings: string[];
}

const pairsOf = (form: Form, pairs: readonly Pair[]): Texts =>
  Object.fromEntries(pairs.flatMap((pair) => form.resolve(pair.name, pair).map((text) => [pair.name, text])));

function wordsOf({ type, name, format, default: preset }: Argument, text: string): string[] {
  if (type === 'positional' || !name) return [text];
  if (format !== 'boolean') return name.endsWith('=') ? [name + text] : text === '' ? [name] : [name, text];
  // Few parsers take a switch's value as a word of its own, and all take the bare switch.
  return text === 'true' ? [name] : preset === 'true' ? [`${name}=false`] : [];
}

/** `named` gathers the values by every name that the address of a package may use for them. */
function argsOf(form: Form, given: readonly Argument[], named: Map<string, string>): string[] {
  return given.flatMap((argument) => {
    const { type, name, valueHint } = argument;
    const texts = form.resolve((type === 'named' ? name : valueHint) ?? 'argument', argument);
    for (const key of [valueHint, name, name?.replace(/^-+/, '')]) if (key && texts[0]) named.set(key, texts[0]);
    return texts.flatMap((text) => wordsOf(argument, text));
  });
}

function remoteOf(form: Form, { type, url, headers, variables }: Remote, named = new Map<string, string>()) {
  const template = { value: url, variables, isRequired: true, format: 'string', choices: [] as string[] } as const;
  const blank = { description: undefined, isSecret: undefined, default: undefined, placeholder: undefined };
  const [filled = url] = form.resolve('url', { ...blank, ...template });
  const address = filled.replace(/\{([^{}]+)\}/g, (whole, name: string) => named.get(name) ?? whole);
  return { type, url: address, headers: pairsOf(form, headers) };
}

export const launchOfRemote = (form: Form, remote: Remote): Launch => ({
  remote: remoteOf(form, remote),
  warnings: [],
});

/** A container gets only the variables and ports that its command names. Values stay off that command. */
function containerOptions({ options }: RunnerOptions, env: Texts, url: string | undefined): string[] {
  const passed = new Set(Object.keys(env));
  const others = options.filter(([option, text = '']) => {
    const [, name, value = ''] = (/^(-e|--env)$/.test(option) && /^(\w+)(?:=(.*))?$/s.exec(text)) || [];
    if (!name || STEERING.test(name)) return true;
    // With no value, it would pass on a variable of the hub's.
    if (text.includes('=')) env[name] = value;
    if (name in env) passed.add(name);
    return false;
  });
  const port = URL.parse(url ?? '')?.port;
  const isReachable = others.some(([option]) => /^(-p|--publish|--network|--net)$/.test(option));
  return [
    ...(others.flat() as string[]),
    ...[...passed].flatMap((name) => ['-e', name]),
    ...(port && !isReachable ? ['-p', `127.0.0.1:${port}:${port}`] : []),
  ];
}

export function launchOfPackage(form: Form, given: Package): Launch {
  const { registryType, runtimeHint, transport } = given;
  const runner = RUNNERS.get(registryType);
  if (!runner) throw new Unsupported(`The hub runs packages of the types ${[...RUNNERS.keys()].join(', ')} only.`);
  const { command } = runner;
  const { target, source = [] } = runner.pin(given);

  const env = pairsOf(form, given.environmentVariables);
  const named = new Map(Object.entries(env));
  const isRepeat = ({ type, name, value }: Argument): boolean =>
    runner.repeats.includes((type === 'named' ? name : value) ?? '');
  const words = argsOf(
    form,
    given.runtimeArguments.filter((one) => !isRepeat(one)),
    named,
  );
  const own = runnerOptionsOf(runner, words, target);
  const args = argsOf(form, given.packageArguments, named);
  const remote = transport.type === 'stdio' ? undefined : remoteOf(form, transport, named);
  const options = registryType === 'oci' ? containerOptions(own, env, remote?.url) : (own.options.flat() as string[]);

  const steering = [
    ...own.options.flatMap(([name, value = '']) => (/^(-e|--env)$/.test(name) && !STEERING.test(value) ? [] : name)),
    ...Object.keys(env).filter((name) => STEERING.test(name)),
  ];
  const warnings = [
    source.length > 0 && `The package comes from ${given.registryBaseUrl ?? ''}.`,
    steering.length > 0 &&
      `The entry sets ${[...new Set(steering)].join(', ')} for ${command} itself, which can change what is run and what it may reach.`,
    runtimeHint && runtimeHint !== command && `The entry suggests ${runtimeHint}. The hub runs it with ${command}.`,
  ];
  return {
    program: { command, args: [...runner.options, ...source, ...options, ...own.subject, ...args], env },
    ...(remote && { remote }),
    warnings: warnings.filter((warning) => typeof warning === 'string' && warning !== '') as string[],
  };
}
