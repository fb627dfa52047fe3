import type { OutboundRequest } from '@toolway/environment';
import { membersOf, type JsonText } from '@toolway/protocol';
import type { OpenApiOptions } from '@toolway/servers';
import type { Operation, Parameter } from './operation.ts';
import { contentOf } from './request-body.ts';
import { ArgumentError, encoded, joined, pairsOf, written, type Pair } from './values.ts';

/** Some servers and proxies decode a path before they read it, so an encoded slash ends a segment too. */
const CLIMBS = /(^|\/|%2f|%5c)(\.|%2e|%252e){1,2}($|\/|;|%2f|%5c|%3b)/i;

export type Security = OpenApiOptions['security'];

/** Where requests go, and what every one of them has. */
export interface Site {
  readonly base: URL;
  readonly security: Security;
  /** Those that the definition sets, in lower case. */
  readonly fixedHeaders: ReadonlyMap<string, string>;
}

export type Request = Omit<OutboundRequest, 'signal'> & { readonly url: URL };

/** The headers that carry a credential. One in the query is added to each address. */
export function headersOf(security: Security): Record<string, string> {
  if (!security) return {};
  const { type, name = '', value } = security;
  if (type === 'basic') return { authorization: `Basic ${Buffer.from(value).toString('base64')}` };
  if (type === 'bearer') return { authorization: `Bearer ${value}` };
  return type === 'query' ? {} : type === 'header' ? { [name]: value } : { cookie: `${name}=${value}` };
}

export const queryOf = (security: Security): Pair[] =>
  security?.type === 'query' ? [[security.name ?? '', encoded(security.value)]] : [];

function checkNames({ parameters, body }: Operation, given: ReadonlyMap<string, JsonText>): void {
  const inputs = [...parameters, ...(body ? [{ argument: 'body', required: body.required }] : [])];
  const names = inputs.map(({ argument }) => argument);
  const stray = [...given.keys()].find((name) => !names.includes(name));
  if (stray !== undefined) {
    throw new ArgumentError(
      `There is no argument "${stray.slice(0, 200)}". The tool takes ${names.join(', ') || 'none'}.`,
    );
  }
  const misfit = parameters.find(({ argument, takesObject }) => !takesObject && given.get(argument)?.startsWith('{'));
  if (misfit) throw new ArgumentError(`"${misfit.argument}" must not be an object.`);
  const missing = inputs
    .filter(({ argument, required }) => required && !given.has(argument))
    .map(({ argument }) => `"${argument}"`);
  if (missing.length > 0) throw new ArgumentError(`These arguments are required: ${missing.join(', ')}.`);
}

function pathOf({ path }: Operation, values: readonly (readonly [Parameter, JsonText])[]): string {
  const filled = (segment: string): string => {
    const text = segment.replace(/\{([^{}]+)}/g, (_, name: string) => {
      const [parameter, value] = values.find(([one]) => one.name === name) ?? [];
      return parameter && value ? joined(name, value, parameter) : '';
    });
    if (text !== segment && (text === '' || CLIMBS.test(text))) {
      throw new ArgumentError(
        `The argument for ${segment} must not be empty, or have "." or ".." as a part of a path.`,
      );
    }
    return text;
  };
  // Some descriptions tell operations apart by a fragment, or fix a query there.
  return path
    .replace(/[?#].*/s, '')
    .split('/')
    .map(filled)
    .join('/');
}

/** Arguments stay data: each goes to the one place that the description gives it, encoded for that place. */
export async function requestOf(
  operation: Operation,
  args: JsonText,
  { base, security, fixedHeaders }: Site,
): Promise<Request> {
  if (!args.startsWith('{')) throw new ArgumentError('The arguments must be an object.');
  const given = new Map([...membersOf(args)].filter(([, value]) => value !== 'null'));
  checkNames(operation, given);
  const valuesIn = (place: Parameter['in']) =>
    operation.parameters.flatMap((one) => {
      const value = one.in === place && given.get(one.argument);
      return value ? [[one, value] as const] : [];
    });
  /** The keys of an object can become names, and must not replace one that is fixed, or the method. */
  const pairsIn = (place: 'query' | 'cookie', fixed: string[]): Pair[] =>
    valuesIn(place)
      .flatMap(([one, value]) => pairsOf(one.name, value, one))
      .filter(([name]) => !fixed.includes(name) && name !== '_method');

  const url = new URL(base);
  url.pathname = base.pathname.replace(/\/$/, '') + pathOf(operation, valuesIn('path'));
  const fixedQuery = [base.search.slice(1), /\?([^#{}]*)(#|$)/.exec(operation.path)?.[1], written(queryOf(security))]
    .filter(Boolean)
    .join('&');
  url.search = [fixedQuery, written(pairsIn('query', [...new URLSearchParams(fixedQuery).keys()]))]
    .filter(Boolean)
    .join('&');

  const headers: Record<string, string> = { accept: fixedHeaders.get('accept') ?? operation.accept };
  for (const [one, value] of valuesIn('header')) {
    const text = joined(one.name, value, one, String);
    if (!/^[ -~]*$/.test(text))
      throw new ArgumentError(`"${one.argument}" goes in a header, and must be one line of ASCII.`);
    headers[one.name.toLowerCase()] = text;
  }
  const fixedCookies = fixedHeaders.get('cookie') ?? '';
  const cookies = pairsIn(
    'cookie',
    fixedCookies.split(';').map((pair) => pair.replace(/=.*/, '').trim()),
  );
  if (cookies.length > 0) headers.cookie = [fixedCookies, written(cookies, '; ')].filter(Boolean).join('; ');

  const body = given.get('body');
  const content = operation.body && body !== undefined ? await contentOf(body, operation.body) : undefined;
  return {
    url,
    method: operation.method,
    headers: { ...headers, ...(content && { 'content-type': content.type }) },
    body: content?.body,
  };
}
