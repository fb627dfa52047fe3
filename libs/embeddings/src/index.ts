export { EmbeddingError, type TextKind } from './embedding-provider.ts';
export { EmbeddingsModule } from './embeddings.module.ts';
export { EmbeddingsService } from './embeddings.service.ts';
export { placeOfModel } from './local/locate-model.ts';
export { openProvider } from './open-provider.ts';
export { chooseProvider } from './provider-choice.ts';
export { VectorEntity } from './vector.entity.ts';
