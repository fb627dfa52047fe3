import { Injectable } from '@nestjs/common';
import { GRANT_ALL, principalOf } from '@toolway/access';
import { PersonalOffers } from '@toolway/catalog';
import { EmbeddingsService } from '@toolway/embeddings';
import { mapInSlices } from '@toolway/environment';
import { view, ViewsService, withOffers, type Endpoint } from '@toolway/view';
import { embeddedText } from './dense/embedded-text.ts';
import { REFERENCE_TEXTS } from './dense/reference-texts.ts';
import { documentOf } from './documents.ts';

const WHOLE_HUB: Endpoint = { path: '', id: 'indexing', mode: 'smart', groupId: undefined, serverId: undefined };
const INDEXER = principalOf({ kind: 'anonymous', id: '', name: 'indexing', user: undefined, grants: [GRANT_ALL] });

/** Has every enabled tool embedded ahead of the searches that will need it. */
@Injectable()
export class Indexing {
  private runs = 0;

  constructor(
    private readonly views: ViewsService,
    private readonly embeddings: EmbeddingsService,
    private readonly offers: PersonalOffers,
  ) {}

  start(): void {
    this.embeddings.start();
    this.views.events.on('changed', () => void this.follow());
    void this.follow();
  }

  stop(): Promise<void> {
    return this.embeddings.stop();
  }

  private async follow(): Promise<void> {
    const { indexer } = this.embeddings;
    if (!indexer) return;
    const { snapshot } = this.views;
    const run = ++this.runs;
    const personal = await mapInSlices(this.offers.all, (one) =>
      view(
        withOffers(snapshot, [one]),
        { ...WHOLE_HUB, id: `indexing ${one.serverId}`, serverId: one.serverId },
        INDEXER,
      ),
    );
    const tools = [view(snapshot, WHOLE_HUB, INDEXER), ...personal].flatMap((one) =>
      one.list('tools').map((entry) => [one, entry] as const),
    );
    const texts = await mapInSlices(tools, (tool) => embeddedText(documentOf(...tool)));
    if (run === this.runs) indexer.want(new Set(texts.length > 0 ? [...REFERENCE_TEXTS, ...texts] : []));
  }
}
