import { Module } from '@nestjs/common';
import { CatalogModule } from '@toolway/catalog';
import { EmbeddingsModule } from '@toolway/embeddings';
import { ViewModule } from '@toolway/view';
import { Indexing } from './indexing.ts';
import { SearchService } from './search.service.ts';

@Module({
  imports: [CatalogModule, EmbeddingsModule, ViewModule],
  providers: [Indexing, SearchService],
  exports: [Indexing, SearchService],
})
export class SearchModule {}
