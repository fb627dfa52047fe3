// `string-argv` knows no escapes and no operators, and a full shell parser would eat the backslashes of a Windows path.

/** Of sh, PowerShell and cmd. A field of one line leaves the first as a lone backslash. */
const CONTINUATION = /\\\r?\n|(?<=\s)(?:[`^][ \t]*\r?\n|\\[ \t]*\r?\n|\\(?=[ \t]))/g;
const PROMPT = /^[ \t]*[$%][ \t]+/gm;
const PIECE = new RegExp(
  [
    /(?<end>\n)/,
    /(?<gap>[^\S\n]+|(?<!\S)#.*)/,
    /'(?<single>[^']*)'/,
    /"(?<double>(?:\\[^]|[^"\\])*)"/,
    /(?<unclosed>['"])/,
    /\\(?<escaped>[ '"$`|&;<>#])/,
    // A README's <YOUR_TOKEN> is no redirection, and the & of a URL's query sends nothing to the background.
    /(?<plain><\w[\w ./-]{0,80}>|(?<=[^\s&])&(?=\w+=))/,
    /(?<operator>&&|\|\||[|&;<>`]|\$\()/,
    /(?<home>(?<!\S)~(?=[/\s]|$))/,
    /\$(?<variable>[A-Za-z_]\w*)/,
    /(?<other>[\w/.-]+|[^])/,
  ]
    .map(({ source }) => source)
    .join('|'),
  'g',
);
const IN_DOUBLE_QUOTES = /\\(["$`\\])|\$([A-Za-z_]\w*)|`|\$\(/g;

const needsShell = (operator: string): Error =>
  new Error(
    `"${operator}" needs a shell, and a server is started without one. Give one command alone, or quote the character if it is part of an argument`,
  );

const unquoted = (text: string): string =>
  text.replace(IN_DOUBLE_QUOTES, (operator, escaped?: string, variable?: string) => {
    if (escaped === undefined && variable === undefined) throw needsShell(operator);
    return escaped ?? `\${${variable}}`;
  });

/** The words of each command in a text. What a shell would expand comes back as `${NAME}`, which the hub resolves. */
export function commandsIn(text: string): string[][] {
  const commands: string[][] = [];
  let words: string[] = [];
  let word: string | undefined;
  for (const { groups = {} } of `${text.replace(CONTINUATION, '').replace(PROMPT, '')}\n`.matchAll(PIECE)) {
    const { end, gap, single, double, unclosed, escaped, plain, operator, home, variable, other } = groups;
    if (operator) throw needsShell(operator);
    if (unclosed) throw new Error(`a ${unclosed} has no closing quote`);
    if (end ?? gap) {
      if (word !== undefined) words.push(word);
      word = undefined;
    } else {
      const name = home ? 'HOME' : variable;
      word = (word ?? '') + (name ? `\${${name}}` : (single ?? escaped ?? plain ?? other ?? unquoted(double ?? '')));
    }
    if (end && words.length > 0) {
      commands.push(words);
      words = [];
    }
  }
  return commands;
}
