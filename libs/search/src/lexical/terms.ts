import { stem } from 'porter2';
import { STOP_WORDS } from './stop-words.ts';

/** Receives a term, and the share of a word that it stands for. */
type TermVisitor = (term: string, share: number) => void;

/** Letters of the scripts in which spaces do not separate words, or, in Korean, a word from its particles. */
const UNSPACED = String.raw`(?=[\p{L}\p{N}])[\p{scx=Han}\p{scx=Hiragana}\p{scx=Katakana}\p{sc=Hangul}]`;
const RUN = new RegExp(String.raw`((?:${UNSPACED})+)|(?:(?!${UNSPACED})[\p{L}\p{M}\p{N}])+`, 'gu');

/** Between the parts of `getUser`, `HTTPServer` and `base64`, but not before the plural of `URLs`. */
const PART_BOUNDARY =
  /(?<=\p{Ll})(?=\p{Lu})|(?<=\p{Lu})(?=\p{Lu}(?!s(?!\p{Ll}))\p{Ll})|(?<=\p{L})(?=\p{N})|(?<=\p{N})(?=\p{L})/u;
const ACRONYM_PLURAL = /(?<=^\p{Lu}{2,})s$/u;
const CONTRACTION = /(?<=\p{L})['’](?:s|t|d|m|re|ve|ll)\b/giu;
/** In other scripts a mark makes a different letter, as in が and й. */
const ACCENTS = /([\p{sc=Latin}\p{sc=Greek}])\p{M}+/gu;

/** Anything longer is a hash or encoded data. */
const MAX_WORD_LENGTH = 64;
/** Most Chinese words have two characters, so one alone is weak evidence. */
const CHARACTER_SHARE = 0.3;

const STARTS_UNSPACED = new RegExp(`^${UNSPACED}`, 'u');

export const isUnspaced = (term: string): boolean => STARTS_UNSPACED.test(term);

/** Makes full-width, ligature and accented forms plain, in at most `limit` characters. Case is kept. */
export function fold(text: string, limit: number): string {
  return text.slice(0, limit).normalize('NFKD').replace(ACCENTS, '$1').normalize('NFC').slice(0, limit);
}

/** Visits the terms in the first `limit` characters of a query or of a tool's text. */
export function forEachTerm(text: string, limit: number, visit: TermVisitor): void {
  for (const [run, unspaced] of fold(text, limit).replace(CONTRACTION, '').matchAll(RUN)) {
    if (unspaced) visitCharacters(run, visit);
    else if (run.length <= MAX_WORD_LENGTH) visitIdentifier(run, visit);
  }
}

/** Overlapping pairs stand in for words, which needs no dictionary. Single characters let 书 find 图书. */
function visitCharacters(run: string, visit: TermVisitor): void {
  let previous = '';
  for (const character of run) {
    visit(character, CHARACTER_SHARE);
    if (previous) visit(previous + character, 1);
    previous = character;
  }
}

/** The whole counts beside its parts, so that "github" finds `GitHub`. */
function visitIdentifier(identifier: string, visit: TermVisitor): void {
  visitWord(identifier, 1, visit);
  const parts = identifier.split(PART_BOUNDARY);
  if (parts.length > 1) for (const part of parts) visitWord(part, 1 / parts.length, visit);
}

function visitWord(word: string, share: number, visit: TermVisitor): void {
  const lower = word.replace(ACRONYM_PLURAL, '').toLowerCase();
  if (!STOP_WORDS.has(lower)) visit(stem(lower), share);
}
