import type { Form } from './form.ts';
import { RUNNERS, Unsupported } from './runners.ts';
import type { Argument, Package, Pair, Remote } from './server-json.ts';

type Texts = Record<string, string>;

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
function containerOptions(options: readonly string[], env: Texts, url: string | undefined): string[] {
  const declared = Object.keys(env);
  const kept = options.map((word, at) => {
    const [, name, value = ''] = (/^(-e|--env)$/.test(options[at - 1] ?? '') && /^(\w+)=(.*)$/s.exec(word)) || [];
    // These would change Docker's own command too.
    if (!name || /^(DOCKER_|LD_|PATH$|HOME$)/.test(name)) return word;
    env[name] = value;
    return name;
  });
  const port = URL.parse(url ?? '')?.port;
  const isReachable = options.some((word) => /^(-p|--publish|--network|--net)(=|$)/.test(word));
  return [
    ...kept,
    ...declared.flatMap((name) => (kept.includes(name) ? [] : ['-e', name])),
    ...(port && !isReachable ? ['-p', `127.0.0.1:${port}:${port}`] : []),
  ];
}

export function launchOfPackage(form: Form, given: Package): Launch {
  const { registryType, identifier, runtimeHint, transport } = given;
  const runner = RUNNERS.get(registryType);
  if (!runner) throw new Unsupported(`The hub runs packages of the types ${[...RUNNERS.keys()].join(', ')} only.`);
  const { command } = runner;
  const { target, source = [] } = runner.pin(given);

  const env = pairsOf(form, given.environmentVariables);
  const named = new Map(Object.entries(env));
  const isRepeat = ({ type, name, value }: Argument): boolean =>
    [...runner.repeats, identifier, target].includes((type === 'named' ? name : value) ?? '');
  const own = argsOf(
    form,
    given.runtimeArguments.filter((one) => !isRepeat(one)),
    named,
  );
  const args = argsOf(form, given.packageArguments, named);
  const remote = transport.type === 'stdio' ? undefined : remoteOf(form, transport, named);
  const options = registryType === 'oci' ? containerOptions(own, env, remote?.url) : own;

  const warnings = [
    source.length > 0 && `The package comes from ${given.registryBaseUrl ?? ''}.`,
    own.some((word) => /^-(?!e$|-env$)/.test(word) || registryType !== 'oci') &&
      `The entry passes options to ${command} itself, which can change what is run and what it may reach.`,
    runtimeHint && runtimeHint !== command && `The entry suggests ${runtimeHint}. The hub runs it with ${command}.`,
  ];
  return {
    program: { command, args: [...runner.options, ...source, ...options, target, ...args], env },
    ...(remote && { remote }),
    warnings: warnings.filter((warning) => typeof warning === 'string' && warning !== '') as string[],
  };
}
