import { unescape } from 'node:querystring';
import { elementsOf, membersOf, type JsonText } from '@toolway/protocol';
import { z } from 'zod';
import type { Body } from './operation.ts';
import { ArgumentError, pairsOf, plain, written } from './values.ts';

const base64 = z.base64();

export interface Content {
  readonly type: string;
  readonly body: string | Uint8Array;
}

function bytesOf(field: string, text: JsonText): Buffer<ArrayBuffer> {
  const given = base64.safeParse(plain(text).replace(/^data:[^,]*;base64,|\s/g, ''));
  if (!given.success) throw new ArgumentError(`"${field}" must be the bytes in base64.`);
  return Buffer.from(given.data, 'base64');
}

/** Services often go by a file's name or type, which a data URL can give: `data:image/png;name=cat.png;base64,…`. */
function fileOf(field: string, text: JsonText, described: string | undefined): File {
  const [type, ...parameters] = /^data:([^,]*);base64,/.exec(plain(text))?.[1]?.split(';') ?? [];
  const name = parameters.find((one) => one.startsWith('name='))?.slice('name='.length);
  return new File([bytesOf(`body.${field}`, text)], name ? unescape(name).replace(/[/\\]/g, '_') : field, {
    type: described ?? (/^[\w.+-]+\/[\w.+-]+$/.test(type ?? '') ? type : undefined),
  });
}

/** Many frameworks read `_method` as the request's method. */
function fieldsOf(text: JsonText): [string, JsonText][] {
  if (!text.startsWith('{')) throw new ArgumentError('"body" must be an object.');
  return [...membersOf(text)].filter(([name, value]) => value !== 'null' && name !== '_method');
}

async function multipartOf(text: JsonText, { encodings }: Body): Promise<Content> {
  const form = new FormData();
  for (const [name, value] of fieldsOf(text)) {
    const { isFile, contentType: type } = encodings.get(name) ?? {};
    for (const part of value.startsWith('[') && !type?.endsWith('json') ? elementsOf(value) : [value]) {
      const own = type ?? (part.startsWith('{') ? 'application/json' : undefined);
      if (isFile) form.append(name, fileOf(name, part, type));
      else form.append(name, own ? new File([plain(part)], '', { type: own }) : plain(part));
    }
  }
  const response = new Response(form);
  return { type: response.headers.get('content-type') ?? '', body: new Uint8Array(await response.arrayBuffer()) };
}

export async function contentOf(text: JsonText, described: Body): Promise<Content> {
  const { kind, mediaType: type, encodings } = described;
  if (kind === 'multipart') return multipartOf(text, described);
  if (kind === 'binary') return { type, body: bytesOf('body', text) };
  if (kind !== 'form') return { type, body: kind === 'json' ? text : plain(text) };
  const pairs = fieldsOf(text).flatMap(([name, value]) => {
    const encoding = encodings.get(name) ?? {};
    // With no style, OpenAPI sends an object as JSON.
    const isJson = value.startsWith('{') && encoding.style === undefined && encoding.explode === undefined;
    return pairsOf(name, value, isJson ? { style: 'json' } : encoding);
  });
  return { type, body: written(pairs) };
}
