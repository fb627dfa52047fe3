import { Injectable } from '@nestjs/common';
import { CallTotals } from '@toolway/activity';
import type { Reply } from '@toolway/protocol';
import type { View } from '@toolway/view';
import { textIn } from '../meta/meta-tool.ts';
import { estimateTokens } from './estimate-tokens.ts';
import { ListSizes } from './list-sizes.ts';

/** Counts what meta-tools spare clients: the definitions that a list left out, less what was looked up instead. */
@Injectable()
export class Savings {
  constructor(
    private readonly sizes: ListSizes,
    private readonly totals: CallTotals,
  ) {}

  countList(view: View): void {
    if (view.mode === 'all') return;
    const { tokens, tokensIfAllListed } = this.sizes.of(view);
    this.totals.addSaving('list', tokensIfAllListed - tokens);
  }

  readonly countAnswer = (metaTool: string, answer: Reply): void => {
    this.totals.addSaving(metaTool === 'search_tools' ? 'search' : 'lookup', -estimateTokens(textIn(answer)));
  };
}
