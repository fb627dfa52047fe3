// `${input:name}` stands for a value that the user has yet to give: a secret that an export left out, a client's
// prompt, or a README's example. A server that has one is shown as needing a value.
import { isDeepStrictEqual } from 'node:util';
import { MASK } from '@toolway/changes';
import type { Variables } from '@toolway/environment';
import {
  behind,
  connectionOf,
  instancesOf,
  isRemote,
  mapTexts,
  PARTLY,
  resolvePlaceholders,
  type Server,
} from '@toolway/servers';

type Launch = Pick<Server, 'name' | 'connection' | 'instances'>;

const INPUT = /\$\{input:[^{}]+\}/;
const ONLY_AN_INPUT = /^(\w+ )?\$\{input:[^{}]+\}$/;
const EXAMPLE = /^((?:Bearer|Basic|Token) |--?[\w-]+=)?(?:<[\w .-]{2,80}>|your[-_ ][\w -]{2,80}|[\w-]{2,80}[-_]here)$/i;
const CREDENTIAL_FIELD = /(^|\.)(env|headers)\.|^oauth\.(clientSecret|privateKey)$|^openapi\.security\.value$/;

const inputFor = (server: Launch, field: string): string =>
  `\${input:${`${server.name}.${field}`.replace(/[{}]/g, '_')}}`;

function textsOf(server: Launch): Map<string, string> {
  const texts = new Map<string, string>();
  mapTexts(server, (text, field) => (texts.set(field, text), text));
  return texts;
}

/** Whether `text` is `template` with something in place of each input. */
function fits(template: string, text: string): boolean {
  const [first = '', ...rest] = template.split(INPUT);
  const last = rest.pop();
  if (last === undefined) return template === text;
  let at = text.startsWith(first) ? first.length : Infinity;
  for (const part of rest) at = text.includes(part, at) ? text.indexOf(part, at) + part.length : Infinity;
  return at <= text.length - last.length && text.endsWith(last);
}

/** With an input in place of each secret that the API would mask. */
export function withheld<Given extends Launch>(server: Given): Given {
  const shown = textsOf(behind(PARTLY, server));
  return mapTexts(server, (text, field) => {
    const masked = shown.get(field) ?? text;
    if (masked === text || ONLY_AN_INPUT.test(text)) return text;
    const [first = '', ...rest] = masked.split(MASK);
    const inputAt = (at: number): string => inputFor(server, rest.length > 1 ? `${field}.${at + 1}` : field);
    const partly = first + rest.map((part, at) => inputAt(at) + part).join('');
    // Placeholders do not nest.
    return !masked.includes('${') && fits(partly, text) ? partly : inputFor(server, field);
  });
}

/** With an input in place of each value such as `<YOUR_TOKEN>`. */
export const withoutExamples = <Given extends Launch>(server: Given): Given =>
  mapTexts(server, (text, field) =>
    field === 'command' ? text : text.replace(EXAMPLE, (_, before: string = '') => before + inputFor(server, field)),
  );

/** The fields that hold such a value. */
export const exampleFields = (server: Launch): string[] =>
  [...textsOf(server)].flatMap(([field, text]) => (field !== 'command' && EXAMPLE.test(text) ? field : []));

/** With no `url`, an inline description says where its service is. */
const addressGiverOf = ({ connection }: Launch): unknown =>
  isRemote(connection) && connection.url === '' ? connection.openapi?.schema : undefined;

/** With the stored values in place of its inputs, provided that they would go to the same program or address. */
export function withStoredValues<Given extends Launch>(server: Given, stored: Launch | undefined): Given {
  if (!stored || !isDeepStrictEqual(addressGiverOf(server), addressGiverOf(stored))) return server;
  const known = textsOf(stored);
  const agrees = (text: string, field: string): boolean => known.has(field) && fits(text, known.get(field) ?? '');
  const isSame = [...textsOf(server)].every(([field, text]) => CREDENTIAL_FIELD.test(field) || agrees(text, field));
  return isSame ? mapTexts(server, (text, field) => (agrees(text, field) ? (known.get(field) ?? text) : text)) : server;
}

/** The fields in which an input would take the place of a stored value. */
export function blankedFields(server: Launch, stored: Launch): string[] {
  const known = textsOf(stored);
  const isLost = (text: string, before = ''): boolean =>
    INPUT.test(text) && !INPUT.test(before) && fits(text, before) && before !== '';
  return [...textsOf(server)].flatMap(([field, text]) => (isLost(text, known.get(field)) ? field : []));
}

/** The inputs, and the variables that are not set, for which a server would wait. */
export function neededBy(server: Launch, variables: Variables): string[] {
  const connections = instancesOf(server).map((instance) => connectionOf(server.connection, instance));
  return [...new Set(connections.flatMap((connection) => resolvePlaceholders(connection, variables).missing))];
}
