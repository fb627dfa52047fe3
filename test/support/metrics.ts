import { request } from 'undici';
import { bearer } from './hub.ts';

export const METRICS_TOKEN = 'a-token-for-the-scraper';
export const SCRAPED = { TOOLWAY_METRICS_TOKEN: METRICS_TOKEN };

/** What a hub that was started with `SCRAPED` exposes now. */
export async function scrape(url: string) {
  const { statusCode, body } = await request(`${url}/metrics`, { headers: bearer(METRICS_TOKEN) });
  const text = await body.text();
  if (statusCode !== 200) throw new Error(`The scrape gave ${statusCode}: ${text}`);
  const samples = Array.from(text.matchAll(/^(\w+)(?:\{(.*)\})? (\S+)$/gm), ([, name, pairs = '', value]) => ({
    name,
    labels: Object.fromEntries(
      Array.from(pairs.matchAll(/(\w+)=("(?:[^"\\]|\\.)*")/g), ([, label, quoted]) => [label, JSON.parse(quoted)]),
    ),
    value: Number(value),
  }));
  return {
    text,
    samples,
    /** Of the series that have these labels. Nothing if there is none. */
    sum(name: string, labels: Record<string, string> = {}) {
      const fits = (sample) => sample.name === name && Object.keys(labels).every((l) => sample.labels[l] === labels[l]);
      const found = samples.filter(fits);
      return found.length > 0 ? found.reduce((sum, { value }) => sum + value, 0) : undefined;
    },
  };
}
