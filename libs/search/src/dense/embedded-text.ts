import { schemaText } from '../lexical/schema-text.ts';
import type { ToolDocument } from '../tool-document.ts';

/** A tool's purpose is stated early, and this fits the smallest services. */
const MAX_LENGTH = 600;
/** In UTF-8, where a word takes about as many in Chinese as in English. */
const MIN_DESCRIPTION_BYTES = 24;

const WORD_BOUNDARY = /[_./-]+|(?<=\p{Ll})(?=\p{Lu})|(?<=\p{Lu})(?=\p{Lu}\p{Ll}{2})/gu;

/** In a server's name, these say nothing about its tools. */
const FILLER = /^(mcp|server)$/i;

const texts = new WeakMap<ToolDocument, string>();

/**
 * What a tool's vector is made of: its server's name, its own as words, and its description. Parameters and the server's
 * description blur a tool that is well described, so they only stand in for a description that says next to nothing.
 */
export function embeddedText(document: ToolDocument): string {
  let text = texts.get(document);
  if (text === undefined) {
    const { name, serverName, serverDescription, definition } = document;
    const parts = [tidy(definition.description)];
    if (Buffer.byteLength(parts.join()) < MIN_DESCRIPTION_BYTES) {
      const parameters = schemaText(definition.inputSchema).names.map(asWords).join(', ');
      parts.push(tidy(definition.title), parameters, tidy(serverDescription));
    }
    text = withServer(serverName, `${asWords(name)}: ${parts.filter(Boolean).join('; ')}`.slice(0, MAX_LENGTH));
    texts.set(document, text);
  }
  return text;
}

/** The tools of a server named "memory" may speak only of nodes and entities. Saying a name twice would blur them. */
function withServer(serverName: string, text: string): string {
  const words = asWords(serverName)
    .split(' ')
    .filter((word) => !FILLER.test(word));
  const lower = text.toLowerCase();
  return words.some((word) => lower.includes(word.toLowerCase())) ? text : [...words, text].join(' ');
}

function tidy(value: unknown): string {
  return typeof value === 'string'
    ? value
        .slice(0, 4 * MAX_LENGTH)
        .replace(/\s+/g, ' ')
        .trim()
    : '';
}

const asWords = (name: unknown): string => tidy(tidy(name).replace(WORD_BOUNDARY, ' '));
