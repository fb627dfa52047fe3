import { z } from 'zod';
import { OnnxGraph } from './onnx-graph.ts';
import { quantisedProduct } from './quantised-product.ts';
import type { Safetensors } from './safetensors.ts';

export const sizeSchema = z.int().positive();
export const activationSchema = z.enum(['gelu', 'relu', 'silu']);

/** What the encoders' config.json files have in common. */
export const encoderSchema = z.object({
  hidden_size: sizeSchema,
  num_attention_heads: sizeSchema,
  num_hidden_layers: sizeSchema,
});

/** The parts that transformers are made of. A value has a row per token, since texts are encoded one at a time. */
export class Layers {
  readonly graph = new OnnxGraph();
  /** Each token's row of the vocabulary's matrix. */
  readonly words = this.graph.input('words', 'float32');
  /** 0, 1, 2… for the tokens. */
  readonly positions = this.graph.input('positions', 'int64');
  readonly headSize: number;
  readonly #weights: Safetensors;
  readonly #width: number;

  constructor(weights: Safetensors, config: z.infer<typeof encoderSchema>) {
    this.#weights = weights;
    this.#width = config.hidden_size;
    this.headSize = config.hidden_size / config.num_attention_heads;
  }

  add(a: string, b: string): string {
    return this.graph.apply('Add', [a, b]);
  }

  multiply(a: string, b: string): string {
    return this.graph.apply('Mul', [a, b]);
  }

  linear(x: string, name: string): string {
    const product = quantisedProduct(this.graph, x, this.#weights.tensor(`${name}.weight`));
    return this.#biasOf(name).reduce((sum, bias) => this.add(sum, bias), product);
  }

  normalise(x: string, name: string, epsilon: number): string {
    const weight = this.graph.floats(this.#weights.tensor(`${name}.weight`));
    return this.graph.apply('LayerNormalization', [x, weight, ...this.#biasOf(name)], { epsilon: { float: epsilon } });
  }

  activate(x: string, activation: z.infer<typeof activationSchema>): string {
    if (activation === 'silu') return this.multiply(x, this.graph.apply('Sigmoid', [x]));
    return this.graph.apply(activation === 'gelu' ? 'Gelu' : 'Relu', [x]);
  }

  /** Part `index` of the last axis, when that is cut into parts of `size`. */
  part(x: string, index: number, size: number): string {
    const bounds = [index * size, (index + 1) * size, -1];
    return this.graph.apply('Slice', [x, ...bounds.map((bound) => this.graph.integers(bound))]);
  }

  /** From tokens × width to heads × tokens × head size. */
  heads(x: string): string {
    const split = this.graph.apply('Reshape', [x, this.graph.integers(0, -1, this.headSize)]);
    return this.graph.apply('Transpose', [split], { perm: [1, 0, 2] });
  }

  /** Scaled dot-product attention over heads, joined again. The mask is added to the scores. */
  attend(query: string, key: string, value: string, mask?: string): string {
    const { graph } = this;
    const scale = graph.scalar(this.headSize ** -0.5);
    const keyColumns = graph.apply('Transpose', [key], { perm: [0, 2, 1] });
    const scores = graph.apply('MatMul', [this.multiply(query, scale), keyColumns]);
    const shares = graph.apply('Softmax', [mask ? this.add(scores, mask) : scores]);
    const mixed = graph.apply('Transpose', [graph.apply('MatMul', [shares, value])], { perm: [1, 0, 2] });
    return graph.apply('Reshape', [mixed, graph.integers(-1, this.#width)]);
  }

  #biasOf(name: string): string[] {
    return this.#weights.has(`${name}.bias`) ? [this.graph.floats(this.#weights.tensor(`${name}.bias`))] : [];
  }
}
