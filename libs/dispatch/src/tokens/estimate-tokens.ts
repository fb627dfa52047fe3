/** Tokens for each character, and for each run of characters, fitted to `o200k_base`. See docs/smart-routing.md. */
const LETTER = { each: 0.06, run: 0.8 };
const DIGIT = { each: 0.97, run: 0 };
const SPACE = { each: 0, run: 0 };
const SYMBOL = { each: 0.21, run: 0.39 };
/** With the indentation that follows it. */
const LINE_END = { each: 1.6, run: 0 };
const OTHER_SCRIPT = { each: 0.3, run: 0 };
const CJK = { each: 0.66, run: 0 };

const FIRST_CJK = 0x2e80;

const ASCII = Array.from({ length: 128 }, (_, code) => {
  const character = String.fromCharCode(code);
  if (/[a-z]/i.test(character)) return LETTER;
  if (/\d/.test(character)) return DIGIT;
  if (character === '\n') return LINE_END;
  return character === ' ' ? SPACE : SYMBOL;
});

/** About how many tokens a model reads in JSON text. It takes one pass, and no vocabulary. */
export function estimateTokens(text: string): number {
  let tokens = 0;
  let last = SPACE;
  for (let at = 0; at < text.length; at++) {
    const code = text.charCodeAt(at);
    const kind = code < ASCII.length ? (ASCII[code] ?? SYMBOL) : code < FIRST_CJK ? OTHER_SCRIPT : CJK;
    tokens += kind === last ? kind.each : kind.each + kind.run;
    last = kind;
  }
  return Math.round(tokens);
}
