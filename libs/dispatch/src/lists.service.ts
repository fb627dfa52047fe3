import { hash } from 'node:crypto';
import { Injectable } from '@nestjs/common';
import type { Kind } from '@toolway/catalog';
import type { JsonText } from '@toolway/protocol';
import type { View } from '@toolway/view';
import { LRUCache } from 'lru-cache';
import { ToolsService } from './tools.service.ts';

const MAX_CACHED_LENGTH = 32 * 2 ** 20;

/** The lists of a view as they are sent, each written once. */
@Injectable()
export class ListsService {
  private readonly fingerprints = new WeakMap<View, Partial<Record<Kind, string>>>();
  /** By fingerprint, so that views with the same list share its text. */
  private readonly texts = new LRUCache<string, JsonText>({
    maxSize: MAX_CACHED_LENGTH,
    sizeCalculation: (text) => text.length + 100,
  });

  constructor(private readonly tools: ToolsService) {}

  /** The items, as a JSON array. */
  text(view: View, kind: Kind): JsonText {
    return this.texts.get(this.fingerprint(view, kind)) ?? this.write(view, kind).text;
  }

  /** Differs when the list does. */
  fingerprint(view: View, kind: Kind): string {
    return this.fingerprints.get(view)?.[kind] ?? this.write(view, kind).fingerprint;
  }

  private write(view: View, kind: Kind): { text: JsonText; fingerprint: string } {
    const items = kind === 'tools' ? this.tools.list(view) : view.list(kind).map(({ text }) => text);
    const text = `[${items.join()}]`;
    const fingerprint = hash('sha256', text, 'base64url');
    this.fingerprints.set(view, { ...this.fingerprints.get(view), [kind]: fingerprint });
    this.texts.set(fingerprint, text);
    return { text, fingerprint };
  }
}
