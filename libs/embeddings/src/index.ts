export type { EmbeddingProvider, TextKind } from './embedding-provider.ts';
