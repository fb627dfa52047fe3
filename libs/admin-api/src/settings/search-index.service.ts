import { Injectable } from '@nestjs/common';
import { HubError, type Account } from '@toolway/access';
import { AuditTrail } from '@toolway/changes';
import { chooseProvider, EmbeddingsService, openProvider } from '@toolway/embeddings';
import { describeError, Environment, OutboundHttp } from '@toolway/environment';
import type { JsonObject } from '@toolway/protocol';
import pLimit from 'p-limit';
import { z } from 'zod';
import { Edits } from '../editing/edits.ts';
import { SettingsEditor } from './settings.editor.ts';

const TEST_MS = 60_000;

const choice = { provider: z.enum(['local', 'openai', 'off']), model: z.string().nullable() };

export const indexStatusSchema = z
  .object({
    ...choice,
    state: z.enum(['off', 'loading', 'indexing', 'ready', 'failing']),
    detail: z.string().nullable().describe('What it is waiting for, or why it fails.'),
    indexed: z.int().describe('Of `total` texts, those that have their vectors.'),
    total: z.int(),
  })
  .meta({ id: 'IndexStatus' });

export const providerTestSchema = z
  .object({
    ...choice,
    ok: z.boolean(),
    dimensions: z.int().optional(),
    durationMs: z.number(),
    reason: z.string().optional(),
  })
  .meta({ id: 'ProviderTest' });

export type IndexStatus = z.output<typeof indexStatusSchema>;

/** The embedding provider, and how far it has got. */
@Injectable()
export class SearchIndexService {
  /** A test may load a model. */
  private readonly tests = pLimit(1);

  constructor(
    private readonly edits: Edits,
    private readonly settings: SettingsEditor,
    private readonly embeddings: EmbeddingsService,
    private readonly environment: Environment,
    private readonly http: OutboundHttp,
    private readonly trail: AuditTrail,
  ) {}

  status(): IndexStatus {
    const { indexer } = this.embeddings;
    if (!indexer) return { provider: 'off', model: null, state: 'off', detail: null, indexed: 0, total: 0 };
    const { progress } = indexer;
    const detail = progress.state === 'ready' ? null : `${indexer.delay}.`;
    return { provider: indexer.choice.kind, model: indexer.choice.model, detail, ...progress };
  }

  async reindex({ actor }: Account): Promise<IndexStatus> {
    const { model } = this.status();
    if (model === null) throw new HubError('wrong_state', 'Embeddings are off.');
    await this.trail.note(actor, { action: 'embeddings.reindex', targetName: model });
    this.embeddings.indexer?.startOver();
    return this.status();
  }

  /** Embeds one text with the provider that the settings would choose after this patch. */
  async test({ actor }: Account, patch: JsonObject): Promise<z.output<typeof providerTestSchema>> {
    const { environment, http } = this;
    const chosen = chooseProvider(this.settings.patched(this.edits.current, patch), environment);
    if (!chosen) return { provider: 'off', model: null, ok: false, durationMs: 0, reason: 'Embeddings are off.' };
    await this.trail.note(actor, { action: 'embeddings.test', targetName: chosen.kind });
    const lifetime = new AbortController();
    const signal = AbortSignal.any([lifetime.signal, AbortSignal.timeout(TEST_MS)]);
    return this.tests(async () => {
      const began = performance.now();
      const outcome = await openProvider(chosen, { environment, http, signal, onDownload: () => undefined })
        .then((provider) => provider.embed(['What time is it?'], 'query', signal))
        .then(
          ([vector]) => ({ ok: true, dimensions: vector?.length }),
          (error: unknown) => ({ ok: false, reason: describeError(error) }),
        );
      lifetime.abort();
      return {
        provider: chosen.kind,
        model: chosen.model,
        durationMs: Math.round(performance.now() - began),
        ...outcome,
      };
    });
  }
}
