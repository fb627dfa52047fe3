import { BlockList, isIP } from 'node:net';
import type { Variables } from './environment.ts';
import { describeError } from './errors.ts';

export interface ForwardProxy {
  readonly url: URL;
  /** The variable that names it. */
  readonly variable: string;
}

/** A request has not got past the forward proxy. */
export class ProxyError extends Error {
  constructor(
    message: string,
    readonly remedy: string,
  ) {
    super(message);
  }
}

const LOOPBACK = /^((.+\.)?localhost\.?|127(\.\d+){3}|0\.0\.0\.0|\[::1?\]|\[::ffff:7f[\da-f]{2}:[\da-f]+\])$/;
/** undici gives the status only in its message. */
const REFUSAL = /^Proxy (?:response|Authentication Required) \((\d+)\)/;
const NOT_CONNECTED = /^(ENOTFOUND|EAI_AGAIN|UND_ERR_PRX_CONN)$/;

const read = (variables: Variables, name: string): string => variables[name.toLowerCase()] || variables[name] || '';
const withoutBrackets = (host: string): string => host.replace(/^\[(.*)]$/, '$1');

function isInRange(address: string, first: string, prefix: number): boolean {
  const family = isIP(first) === 6 ? 'ipv6' : 'ipv4';
  if (isIP(address) !== isIP(first) || !(prefix <= (family === 'ipv6' ? 128 : 32))) return false;
  const range = new BlockList();
  range.addSubnet(first, prefix, family);
  return range.check(address, family);
}

/** Whether an entry of NO_PROXY covers the address. undici's own reading knows no ranges, which clusters rely on. */
function covers(entry: string, { hostname, port, protocol }: URL): boolean {
  if (entry === '*') return true;
  const [, named = entry, onlyPort] = /^([^:]+|\[.*]):(\d+)$/.exec(entry) ?? [];
  if (onlyPort && onlyPort !== (port || (protocol === 'https:' ? '443' : '80'))) return false;
  const [, first = withoutBrackets(named), prefix] = /^(.+)\/(\d+)$/.exec(named) ?? [];
  if (isIP(first)) return isInRange(withoutBrackets(hostname), first, Number(prefix ?? (isIP(first) === 6 ? 128 : 32)));
  return `.${hostname}`.endsWith(`.${named.replace(/^\*?\./, '')}`);
}

/** The proxy that the variables name for an address. Loopback never has one. */
export function proxyFor(target: URL, variables: Variables): ForwardProxy | undefined {
  const variable = target.protocol === 'https:' && read(variables, 'HTTPS_PROXY') ? 'HTTPS_PROXY' : 'HTTP_PROXY';
  const value = read(variables, variable);
  if (!value || LOOPBACK.test(target.hostname)) return undefined;
  const exempt = read(variables, 'NO_PROXY')
    .toLowerCase()
    .match(/[^,\s]+/g);
  if (exempt?.some((entry) => covers(entry, target))) return undefined;
  const address = value.includes('://') ? value : `http://${value}`;
  if (URL.canParse(address)) return { url: new URL(address), variable };
  throw new ProxyError(`${variable} is no address`, 'Give one such as http://proxy:8080.');
}

/** Names the proxy in a failure that is its own, which would otherwise read as the target's. */
export function blameProxy(error: unknown, { url, variable }: ForwardProxy, target: URL): unknown {
  const { code = '', syscall, message = '' } = (error ?? {}) as Partial<NodeJS.ErrnoException>;
  const proxy = `the proxy ${url.host}`;
  const status = REFUSAL.exec(message)?.[1];
  if (status === '407') {
    return new ProxyError(`${proxy} asks for credentials (HTTP 407)`, `Check the user and password in ${variable}.`);
  }
  const bypass = `or add ${target.hostname} to NO_PROXY.`;
  if (status) return new ProxyError(`${proxy} refused a tunnel (HTTP ${status})`, `Check the proxy's rules, ${bypass}`);
  const isUnreached = syscall === 'connect' || NOT_CONNECTED.test(code) || error instanceof AggregateError;
  if (!isUnreached && code !== 'UND_ERR_CONNECT_TIMEOUT') return error;
  return new ProxyError(`no connection through ${proxy} (${describeError(error)})`, `Check ${variable}, ${bypass}`);
}
