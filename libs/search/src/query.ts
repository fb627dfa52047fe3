/** How many characters of a query are read. */
export const MAX_QUERY_LENGTH = 1000;

const QUOTATION = /"[^"]*"|“[^”]*”|`[^`]*`|(?<![\p{L}\p{N}])'[^']*'(?![\p{L}\p{N}])/u;
const LINK_PATH = /(?<=:\/\/[^/\s]{1,100})\/[!-~]*/u;
const ARGUMENT = new RegExp(`${QUOTATION.source}|${LINK_PATH.source}`, 'gu');
/** When less than this is left, the quotation was the request. */
const MIN_SHARE_LEFT = 0.25;

/** A query without what it would pass to the tool: a note titled "Flight plans" needs no flight tool. */
export function intentOf(query: string): string {
  const text = query.slice(0, MAX_QUERY_LENGTH);
  const intent = text.replace(ARGUMENT, '…');
  return intent.length < MIN_SHARE_LEFT * text.length ? text : intent;
}
