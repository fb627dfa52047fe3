import { Fault, type Findings } from '../findings.ts';

const FENCE = /^[ \t]*(?:```|~~~)[^`]*$/;
const SERVER_WORD = /\b(?:command|url|[a-z]+Url|mcpServers|mcp_servers)["\]]?[ \t]*[:=.]/;

/** The first block of a Markdown text that holds servers, on the lines where it stands. Nothing if it has no blocks. */
export function unfenced(text: string, findings: Findings): string | undefined {
  const lines = text.split('\n');
  const fences = lines.flatMap((line, index) => (FENCE.test(line) ? [index + 1] : []));
  const blocks: { line: number; column: number; content: string }[] = [];
  for (let index = 0; index < fences.length; index += 2) {
    const [line = 1, end] = fences.slice(index, index + 2);
    if (end === undefined) throw new Fault({ line, column: 1 }, 'this Markdown block has no closing fence');
    blocks.push({ line, column: 1, content: lines.slice(line, end - 1).join('\n') });
  }
  const [first = blocks[0], second] = blocks.filter(({ content }) => SERVER_WORD.test(content));
  if (!first) return undefined;
  if (second) findings.note(second, `This block and any after it are not acted on: only one is read.`);
  return `${'\n'.repeat(first.line)}${first.content}\n`;
}
