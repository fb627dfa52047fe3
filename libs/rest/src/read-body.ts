import type { IncomingMessage } from 'node:http';
import { HubError } from '@toolway/access';

const JSON_TYPE = /^application\/(merge-patch\+)?json\s*(;|$)/i;

/** Read here, rather than by Fastify, so that the key is checked first and the limit follows its setting. */
export function readBody(request: IncomingMessage, limit: number, setting = 'limits.requestBytes'): Promise<Buffer> {
  const { 'content-type': type = '', 'content-encoding': encoding = 'identity' } = request.headers;
  if (!JSON_TYPE.test(type) || encoding !== 'identity') {
    throw new HubError('unsupported_media_type', 'Send uncompressed JSON, with "Content-Type: application/json".');
  }
  return readBytes(request, limit, setting);
}

/** A body of any type. */
export function readBytes(request: IncomingMessage, limit: number, setting = ''): Promise<Buffer> {
  const tooLarge = (): HubError =>
    new HubError(
      'request_too_large',
      `The request is over the limit of ${limit} bytes${setting && ` (setting ${setting})`}.`,
    );
  if (Number(request.headers['content-length']) > limit) throw tooLarge();

  return new Promise((resolve, reject) => {
    const chunks: Buffer[] = [];
    let length = 0;
    request.on('data', (chunk: Buffer) => {
      length += chunk.length;
      if (length <= limit) return void chunks.push(chunk);
      request.removeAllListeners('data');
      chunks.length = 0;
      reject(tooLarge());
    });
    // The listeners live as long as the response does, and must not keep the body for that long.
    request.on('end', () => resolve(Buffer.concat(chunks.splice(0))));
    request.on('error', () => reject(new HubError('invalid_request', 'The request was cut off.')));
  });
}
