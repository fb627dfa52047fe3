/** Some models embed a request and the text that answers it differently. */
export type TextKind = 'query' | 'document';

/** Turns texts into vectors that lie close together when the texts are alike in meaning. */
export interface EmbeddingProvider {
  /** Names the vector space. Vectors made under different ids must never be compared. */
  readonly id: string;
  /** One vector of unit length per text, in order. A text that is too long for the model is shortened. */
  embed(texts: readonly string[], kind: TextKind, signal?: AbortSignal): Promise<Float32Array[]>;
  /** Releases the model or the connections. Work in progress fails. */
  close(): Promise<void>;
}
