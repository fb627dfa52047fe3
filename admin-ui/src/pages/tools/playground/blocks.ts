import { arrayOf, objectOf, textOf, type JsonObject } from './json';

/** A part of a result, as far as it can be shown. */
export interface Block {
  kind: 'text' | 'image' | 'audio' | 'file';
  /** A message's role, or a resource's URI. */
  caption: string;
  /** Text, or else a data URL. */
  content: string;
}

function media(caption: string, mimeType: unknown, base64: unknown): Block {
  const [type, kind] = /^(image|audio)\/[\w.+-]+/.exec(textOf(mimeType)) ?? ['application/octet-stream', 'file'];
  return { kind: kind as Block['kind'], caption, content: `data:${type};base64,${textOf(base64)}` };
}

function ofResource({ uri, text, blob, mimeType }: JsonObject): Block {
  const caption = textOf(uri);
  return typeof blob === 'string' ? media(caption, mimeType, blob) : { kind: 'text', caption, content: textOf(text) };
}

function ofContent(block: JsonObject): Block {
  if (block['type'] === 'text') return { kind: 'text', caption: '', content: textOf(block['text']) };
  if (block['type'] === 'image' || block['type'] === 'audio') return media('', block['mimeType'], block['data']);
  if (block['type'] === 'resource') return ofResource(objectOf(block['resource']));
  return { kind: 'text', caption: textOf(block['uri']), content: JSON.stringify(block, undefined, 2) };
}

/** Of a tool's, a prompt's or a resource's result. */
export const blocksOf = ({ content, messages, contents }: JsonObject): Block[] => [
  ...arrayOf(content).map(objectOf).map(ofContent),
  ...arrayOf(messages)
    .map(objectOf)
    .map((message) => ({ ...ofContent(objectOf(message['content'])), caption: textOf(message['role']) })),
  ...arrayOf(contents).map(objectOf).map(ofResource),
];
