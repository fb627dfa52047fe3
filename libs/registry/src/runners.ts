import type { Package } from './server-json.ts';

/** The cause for which a way cannot be installed. */
export class Unsupported extends Error {}

/** How one kind of package is run. An entry never chooses the command. */
export interface Runner {
  readonly command: string;
  readonly options: readonly string[];
  /** What entries pass that `options` says already. */
  readonly repeats: readonly string[];
  /** Its options that take no value, and those that take one. After any other, the next word could be what it runs. */
  readonly switches: RegExp;
  readonly valued: RegExp;
  /** Those that name the package, for one whose program has another name. */
  readonly naming?: RegExp;
  /** The package at one version, and the options that say where it comes from. */
  pin(given: Package): { target: string; source?: string[] | undefined };
}

function expect(text: string | undefined, form: RegExp, fault: string): string {
  if (text === undefined || !form.test(text)) throw new Unsupported(fault);
  return text;
}

const NO_NAME = 'Its identifier is not the name of a package.';
const NO_VERSION = 'It names no single version.';

/** Nothing for the public one, so that the hub's mirror applies. */
function otherBase({ registryBaseUrl: base }: Package, usual: string): string | undefined {
  if (!base || URL.parse(base)?.host === usual) return undefined;
  return expect(base, /^https?:\/\/[\w./:@~-]+$/i, 'Its registryBaseUrl is not a web address.').replace(/\/$/, '');
}

const npm: Runner = {
  command: 'npx',
  options: ['-y'],
  repeats: ['-y', '--yes'],
  switches: /^(-q|--quiet|--silent|--prefer-online|--prefer-offline|--ignore-scripts)$/,
  valued: /^--(registry|node-options|loglevel)$/,
  naming: /^(-p|--package)$/,
  pin(given) {
    const name = expect(given.identifier, /^(@\w[\w.-]*\/)?\w[\w.-]*$/, NO_NAME);
    const version = expect(given.version, /^v?\d+\.\d+\.\d+([-+][\w.+-]+)?$/, NO_VERSION);
    const base = otherBase(given, 'registry.npmjs.org');
    return { target: `${name}@${version}`, source: base ? [`--registry=${base}`] : undefined };
  },
};

const pypi: Runner = {
  command: 'uvx',
  options: [],
  repeats: [],
  switches: /^(-q|--quiet|--isolated|--native-tls|--no-cache|--refresh)$/,
  valued: /^(-p|--(python|with|index|index-url|extra-index-url|default-index|prerelease))$/,
  naming: /^--from$/,
  pin(given) {
    const name = expect(given.identifier, /^[a-z\d][\w.-]*(\[[\w,.-]+\])?$/i, NO_NAME);
    const version = expect(given.version, /^(?!.*\.x$)v?\d[\w.!+-]*$/i, NO_VERSION);
    const base = otherBase(given, 'pypi.org');
    const source = base ? ['--default-index', base.replace(/(\/simple)?$/, '/simple')] : undefined;
    return { target: `${name}==${version}`, source };
  },
};

const oci: Runner = {
  command: 'docker',
  options: ['run', '-i', '--rm'],
  repeats: ['run', '-i', '--interactive', '--rm'],
  switches: /^--(init|read-only|privileged|quiet)$/,
  valued:
    /^(-[evpuwm]|--(env|env-file|volume|mount|tmpfs|publish|network|net|add-host|name|user|workdir|memory|cpus|platform|pull|entrypoint|cap-add|cap-drop|security-opt|shm-size|gpus|device|label))$/,
  pin({ identifier, version, registryBaseUrl }) {
    const name = expect(identifier, /^[a-z\d][\w./:-]*(@sha256:[a-f\d]{64})?$/i, NO_NAME);
    // Entries of September 2025 give the host and the tag in fields of their own.
    const host = /^[^/]+[.:][^/]*\//.test(name) ? undefined : URL.parse(registryBaseUrl ?? '')?.host;
    const tagged = /:[\w.-]+$/.test(name) ? name : `${name}:${version ?? ''}`;
    const image = expect(tagged, /:(?!latest$)\w[\w.-]*$/, NO_VERSION);
    return { target: expect((host ? `${host}/` : '') + image, /^[\w./:@-]+$/, NO_NAME) };
  },
};

export const RUNNERS: ReadonlyMap<string, Runner> = new Map(Object.entries({ npm, pypi, oci }));
