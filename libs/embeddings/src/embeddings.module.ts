import { Module } from '@nestjs/common';
import { ChangesModule } from '@toolway/changes';
import { SettingsModule } from '@toolway/settings';
import { EmbeddingsService } from './embeddings.service.ts';
import { VectorStore } from './vector-store.ts';

@Module({
  imports: [ChangesModule, SettingsModule],
  providers: [EmbeddingsService, VectorStore],
  exports: [EmbeddingsService],
})
export class EmbeddingsModule {}
