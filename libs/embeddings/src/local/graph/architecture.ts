import type { Safetensors } from './safetensors.ts';

/** The name that ONNX exports give to the tokens' final vectors. */
export const HIDDEN_STATES = 'last_hidden_state';

/** A family of models whose ONNX graph can be written from config.json and the weights. */
export interface Architecture {
  /** The tensor with a row per token of the vocabulary. It is left out of the graph. */
  readonly vocabulary: string;
  build(config: unknown, weights: Safetensors, maxTokens: number): Uint8Array;
}
