import { Module } from '@nestjs/common';
import { EmbeddingsModule } from '@toolway/embeddings';
import { ViewModule } from '@toolway/view';
import { Indexing } from './indexing.ts';
import { SearchService } from './search.service.ts';

@Module({
  imports: [EmbeddingsModule, ViewModule],
  providers: [Indexing, SearchService],
  exports: [Indexing, SearchService],
})
export class SearchModule {}
