import { json } from 'node:stream/consumers';
import { z } from 'zod';
import type { Opening } from '../open-provider.ts';

const MAX_REDIRECTS = 5;
/** A download may take as long as it needs, while it moves. */
const STALL_MS = 30_000;

const fileSchema = z.object({
  path: z.string(),
  size: z.int().nonnegative(),
  /** Changes with the content. */
  oid: z.string().regex(/^\w+$/),
  /** Large files come with their SHA-256. */
  lfs: z.object({ oid: z.string() }).optional(),
});
export type HubFile = z.infer<typeof fileSchema>;

/** One model's repository on Hugging Face, or on a mirror of it. */
export class ModelHub {
  private readonly endpoint: string;

  constructor(
    private readonly name: string,
    private readonly opening: Opening,
  ) {
    this.endpoint = opening.environment.embeddings.modelHub.replace(/\/+$/, '');
    if (!URL.canParse(this.endpoint)) throw new Error('HF_ENDPOINT must be an address such as https://hf-mirror.com');
  }

  async list(): Promise<HubFile[]> {
    const { chunks } = await this.get(`api/models/${this.name}/tree/main?recursive=true`, 0);
    const files = z.array(fileSchema).safeParse(await json(chunks).catch(() => undefined));
    if (!files.success) throw new Error(`${new URL(this.endpoint).host} sent no list of files for ${this.name}`);
    return files.data;
  }

  /** `start` is where the chunks begin: at the offset, or at 0 if the hub serves no ranges. */
  read({ path }: HubFile, offset: number): Promise<{ start: number; chunks: AsyncIterable<Buffer> }> {
    return this.get(`${this.name}/resolve/main/${path}`, offset);
  }

  private async get(path: string, offset: number): Promise<{ start: number; chunks: AsyncIterable<Buffer> }> {
    let url = new URL(`${this.endpoint}/${path}`);
    const stall = new AbortController();
    const timer = setTimeout(() => stall.abort(new Error(`${url.host} is silent`)), STALL_MS).unref();
    const signal = AbortSignal.any([this.opening.signal, stall.signal]);
    const range: Record<string, string> = offset > 0 ? { range: `bytes=${offset}-` } : {};

    for (let redirects = 0; ; redirects++) {
      const { statusCode, headers, body } = await this.opening.http.request(url, {
        method: 'GET',
        headers: { 'user-agent': 'toolway', ...range },
        signal,
      });
      if (statusCode === 200 || statusCode === 206) {
        const watched = async function* (): AsyncIterable<Buffer> {
          for await (const chunk of body) {
            timer.refresh();
            yield chunk as Buffer;
          }
          clearTimeout(timer);
        };
        return { start: statusCode === 206 ? offset : 0, chunks: watched() };
      }
      await body.dump();
      if (typeof headers.location !== 'string' || redirects === MAX_REDIRECTS) {
        throw new Error(`${url.host} answered ${statusCode} for ${path}`);
      }
      url = new URL(headers.location, url);
    }
  }
}
