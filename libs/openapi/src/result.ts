import { isUtf8 } from 'node:buffer';
import { STATUS_CODES } from 'node:http';
import type { JsonObject } from '@toolway/protocol';

const TEXT_TYPE = /^text\/|[/+](json|xml|yaml|x-ndjson|javascript|x-www-form-urlencoded)$/;

export interface Answer {
  readonly status: number;
  /** The media type, without parameters. */
  readonly type: string;
  readonly charset: string | undefined;
  readonly location: string | undefined;
  readonly bytes: Buffer;
}

/** Services send such names as `utf8mb4`, and a call that has run must not fail for that. */
function decoderFor(charset: string | undefined) {
  try {
    return new TextDecoder(charset);
  } catch {
    return new TextDecoder();
  }
}

function textIn({ type, charset, bytes }: Answer): string | undefined {
  const isText = TEXT_TYPE.test(type) || (!/^(image|audio|video)\/|\/(pdf|octet-stream)$/.test(type) && isUtf8(bytes));
  return isText ? decoderFor(charset).decode(bytes) : undefined;
}

/** The result of a tool whose operation has had this answer. `hide` takes the hub's credential out of a text. */
export function resultOf(answer: Answer, toolName: string, hide: (text: string) => string): JsonObject {
  const { status, type, location, bytes } = answer;
  const text = textIn(answer);
  const block = (content: string) => [{ type: 'text', text: hide(content) }];
  if (status >= 400)
    return { content: block(`HTTP ${status} ${STATUS_CODES[status] ?? ''}\n${text ?? ''}`.trim()), isError: true };
  if (status >= 300 || bytes.length === 0) return { content: block(JSON.stringify({ status, location })) };
  if (text !== undefined) return { content: block(text) };
  const [data, mimeType] = [bytes.toString('base64'), type || 'application/octet-stream'];
  const kind = /^(image|audio)\//.exec(type)?.[1];
  const resource = { uri: `response:${encodeURIComponent(toolName)}`, mimeType, blob: data };
  return { content: [kind ? { type: kind, data, mimeType } : { type: 'resource', resource }] };
}
