import { fold } from './terms.ts';

/** Room for a server's name and a tool's, which MCP asks to keep within 128 characters. */
const MAX_NAME_LENGTH = 512;

/** What the spellings of a name have in common, whatever their case and separators. */
export function nameKey(name: string): string {
  return fold(name, MAX_NAME_LENGTH)
    .toLowerCase()
    .replace(/[^\p{L}\p{M}\p{N}]+/gu, '');
}
