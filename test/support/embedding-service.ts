import { hash } from 'node:crypto';
import { json } from 'node:stream/consumers';
import { serve } from './loopback.ts';

/** The words of a line mean the same to the stand-in model. Any other word means only itself. */
const SYNONYMS = [/weather|forecast|umbrella|天气/, /mail|letter|邮件/, /route|drive|路线/];

/** Each model has a space of its own, wide enough that unrelated words seldom share an axis. */
export function toyVector(text: string, model = 'toy', size = 4096): number[] {
  const vector = new Array(size).fill(0);
  for (const word of text.toLowerCase().match(/[a-z\d]+|\p{sc=Han}+/gu) ?? ['']) {
    const meaning = SYNONYMS.findIndex((pattern) => pattern.test(word));
    const digest = hash('sha256', model + (meaning < 0 ? word : meaning), 'buffer');
    for (let byte = 0; byte < 32; byte += 2) {
      vector[digest.readUInt16BE(byte) % size] += (digest[byte] & 64 ? 1 : -1) * (meaning < 0 ? 1 : 5);
    }
  }
  return vector;
}

export const answerWith = (vectors: unknown[]) => ({
  body: { data: vectors.map((embedding, index) => ({ index, embedding })) },
});

/**
 * An OpenAI-compatible service. `answer` may return `{ status, headers, body }` in place of the usual answer, or a
 * promise of that. `embedded` holds the texts that got the usual one.
 */
export async function startEmbeddingService(embed = async (text: string, model: string) => toyVector(text, model)) {
  const state = { requests: [], embedded: [] as string[], answer: undefined };
  const server = await serve(async (request, response) => {
    const asked = (await json(request)) as { input: string[]; model: string };
    state.requests.push({ ...asked, url: request.url, headers: request.headers });
    let answer = await state.answer?.(asked);
    if (!answer) {
      answer = answerWith(await Promise.all(asked.input.map((text) => embed(text, asked.model))));
      state.embedded.push(...asked.input);
    }
    response.writeHead(answer.status ?? 200, { 'content-type': 'application/json', ...answer.headers });
    response.end(JSON.stringify(answer.body ?? { error: { message: 'refused' } }));
  });
  return Object.assign(state, server);
}
