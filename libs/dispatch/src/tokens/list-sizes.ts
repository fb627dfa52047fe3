import { Injectable } from '@nestjs/common';
import type { Item } from '@toolway/catalog';
import type { Entry, View } from '@toolway/view';
import { ToolsService } from '../tools.service.ts';
import { estimateTokens } from './estimate-tokens.ts';

export interface ListSize {
  readonly tools: number;
  readonly listedTools: number;
  readonly tokens: number;
  readonly tokensIfAllListed: number;
}

interface Measured {
  readonly name: string;
  readonly description: string | undefined;
  readonly tokens: number;
}

/** How long a view's list of tools is, and how long it would be with no meta-tools. */
@Injectable()
export class ListSizes {
  private readonly byView = new WeakMap<View, ListSize>();
  /** An item outlives snapshots and views, so a new view reads only the definitions that differ. */
  private readonly byItem = new WeakMap<Item, Measured>();

  constructor(private readonly tools: ToolsService) {}

  of(view: View): ListSize {
    let size = this.byView.get(view);
    if (!size) this.byView.set(view, (size = this.measure(view)));
    return size;
  }

  private measure(view: View): ListSize {
    const [all, listed, metaTools] = [view.list('tools'), view.listed, this.tools.definitions(view)];
    const tokensOf = (entries: Entry[]): number => entries.reduce((sum, entry) => sum + this.tokensOf(entry), 0);
    return {
      tools: all.length,
      listedTools: metaTools.length + listed.length,
      tokens: estimateTokens(metaTools.join()) + tokensOf(listed),
      tokensIfAllListed: tokensOf(all),
    };
  }

  private tokensOf(entry: Entry): number {
    const { item, name, override } = entry;
    const known = this.byItem.get(item);
    if (known?.name === name && known.description === override?.description) return known.tokens;
    const tokens = estimateTokens(entry.text);
    this.byItem.set(item, { name, description: override?.description, tokens });
    return tokens;
  }
}
