import { unescape } from 'node:querystring';
import type { Tags } from '@toolway/servers';
import type { Context } from './context.ts';
import { clipped, invalidParams } from './errors.ts';

const TAGS_HEADER = 'x-mcp-tags';
const NO_TAGS = [] as const;

/** Those of a header such as `env=prod, region=eu`. Each part may be percent-encoded. */
function tagsInHeader(header: string): [string, string][] {
  return header
    .split(',')
    .filter((pair) => pair.trim() !== '')
    .map((pair) => {
      const [, name, value] = /^([^=]+)=(.*)$/s.exec(pair.trim()) ?? [];
      if (name !== undefined && value !== undefined) return [unescape(name.trim()), unescape(value.trim())];
      throw invalidParams(`The header ${TAGS_HEADER} must be like "env=prod, region=eu", not "${clipped(header)}".`);
    });
}

/** All the tags that a call asks for. Its instance must have every one, so none overrides another. */
export function tagsAskedBy({ headers }: Context, own: Tags | undefined): readonly [string, string][] {
  const header = headers[TAGS_HEADER];
  if (header === undefined && !own) return NO_TAGS;
  return [...(header === undefined ? [] : tagsInHeader(String(header))), ...Object.entries(own ?? {})];
}

export const describeTags = (tags: readonly (readonly [string, string])[]): string =>
  clipped(tags.map(([name, value]) => `${name}=${value}`).join(', '));
