import { posix } from 'node:path';
import { unescape } from 'node:querystring';

const SCHEME = /^[a-z][\w+.-]*:(?:\/\/)?/i;
const QUALIFIED = /^((?:[a-z][\w+.-]*:(?:\/\/)?)?)toolway-([\da-f]{8})\/(.*)$/is;
const PARTS = /^((?:[a-z][\w+.-]*:(?:\/\/)?)?)([^?#]*)([^#]*)/i;
const EXPRESSION = /(\{[^{}]*\})/;
/** The operators of RFC 6570 that cannot yield a slash. */
const WITHIN_SEGMENT = /^\{[\w%.][^*]*$/;

export const tagOf = (serverId: string): string => serverId.slice(0, 8);

/** A URI or template that names its server. It keeps the scheme, which MCP Apps and some clients go by. */
export function qualified(uri: string, serverId: string): string {
  const scheme = SCHEME.exec(uri)?.[0] ?? '';
  return `${scheme}toolway-${tagOf(serverId)}/${uri.slice(scheme.length)}`;
}

export function unqualified(uri: string): { tag: string; uri: string } | undefined {
  const [, scheme, tag, rest] = QUALIFIED.exec(uri) ?? [];
  return tag === undefined ? undefined : { tag, uri: `${scheme}${rest}` };
}

const decoded = (uri: string): string => unescape(uri).replaceAll('\\', '/').toLowerCase();

/** Whether a server may read a part of the URI as "one level up". URL parsers drop tabs and line breaks. */
export const climbs = (uri: string): boolean =>
  /(?:^|[/:])\.\.(?:[/?#\0- ]|$)/.test(decoded(uri.replace(/[\t\n\r]/g, '')));

/** The same for all spellings that a server may take for one resource. It is for denials, and errs on their side. */
export function plainForm(uri: string): string {
  const [, scheme = '', path = '', query = ''] = PARTS.exec(URL.parse(uri)?.href ?? uri) ?? [];
  return decoded(scheme) + posix.normalize(decoded(path)).replace(/\/$/, '') + decoded(query);
}

/** The forms in which a URI is held against a denial. A server may ignore its query. */
export const plainFormsOf = (uri: string): string[] => [
  decoded(uri),
  plainForm(uri),
  plainForm(uri.replace(/\?.*/s, '')),
];

/** A URI or template, as a template that the plain forms of its URIs fit. */
export const plainTemplate = (key: string): string => (EXPRESSION.test(key) ? decoded(key) : plainForm(key));

/** Templates that differ only in the names of their variables yield the same URIs. */
export const shapeOf = (template: string): string =>
  template
    .split(EXPRESSION)
    .filter((_, at) => at % 2 === 0)
    .join('{}');

/**
 * Whether a template can yield a URI. Each piece of its text is taken at its first place, with no backtracking, since
 * the template comes from a server and the URI from a client.
 */
export function fitsTemplate(template: string, uri: string): boolean {
  const parts = template.split(EXPRESSION);
  const last = parts.length - 1;
  let at = 0;
  let mayHaveSlash = false;
  for (const [index, part] of parts.entries()) {
    if (index % 2 === 1) mayHaveSlash ||= !WITHIN_SEGMENT.test(part);
    else if (part !== '' || index === 0 || index === last) {
      const start = index === 0 ? 0 : index === last ? uri.length - part.length : uri.indexOf(part, at);
      if (start < at || !uri.startsWith(part, start)) return false;
      if (!mayHaveSlash && uri.slice(at, start).includes('/')) return false;
      at = start + part.length;
      mayHaveSlash = false;
    }
  }
  return at === uri.length;
}
