import { z } from 'zod';
import { HIDDEN_STATES, type Architecture } from './architecture.ts';
import { activationSchema, encoderSchema, Layers, sizeSchema } from './layers.ts';

const configSchema = encoderSchema.extend({
  hidden_activation: activationSchema,
  intermediate_size: sizeSchema,
  norm_eps: z.number(),
  global_attn_every_n_layers: sizeSchema,
  global_rope_theta: z.number(),
  local_attention: sizeSchema,
  local_rope_theta: z.number(),
});

/** Added to a score, it leaves nothing after the softmax. */
const MASKED = -1e9;

/** ModernBERT (Warner et al., 2024): rotary positions, gated feed-forward layers, and mostly local attention. */
export const modernBert: Architecture = {
  vocabulary: 'embeddings.tok_embeddings.weight',

  build(json, weights, maxTokens) {
    const config = configSchema.parse(json);
    const layers = new Layers(weights, config);
    const normalise = (x: string, name: string) => layers.normalise(x, name, config.norm_eps);
    const global = { rotate: rotation(layers, config.global_rope_theta, maxTokens), mask: undefined };
    const local = {
      rotate: rotation(layers, config.local_rope_theta, maxTokens),
      mask: windowMask(layers, config.local_attention, maxTokens),
    };

    let x = normalise(layers.words, 'embeddings.norm');
    for (let index = 0; index < config.num_hidden_layers; index++) {
      const layer = `layers.${index}`;
      const { rotate, mask } = index % config.global_attn_every_n_layers === 0 ? global : local;
      const projected = layers.linear(index === 0 ? x : normalise(x, `${layer}.attn_norm`), `${layer}.attn.Wqkv`);
      const role = (part: number) => layers.heads(layers.part(projected, part, config.hidden_size));
      const attended = layers.attend(rotate(role(0)), rotate(role(1)), role(2), mask);
      x = layers.add(x, layers.linear(attended, `${layer}.attn.Wo`));

      const inner = layers.linear(normalise(x, `${layer}.mlp_norm`), `${layer}.mlp.Wi`);
      const half = (part: number) => layers.part(inner, part, config.intermediate_size);
      const gated = layers.multiply(layers.activate(half(0), config.hidden_activation), half(1));
      x = layers.add(x, layers.linear(gated, `${layer}.mlp.Wo`));
    }
    return layers.graph.encode(normalise(x, 'final_norm'), HIDDEN_STATES);
  },
};

/** Turns each pair of a head's values, one from either half, by an angle that grows with the token's position. */
function rotation(layers: Layers, theta: number, maxTokens: number): (heads: string) => string {
  const half = layers.headSize / 2;
  const angle = (position: number, column: number) => position * theta ** (-(column % half) / half);
  const table = (value: Cell) => rowPerToken(layers, maxTokens, layers.headSize, value);
  const cosines = table((position, column) => Math.cos(angle(position, column)));
  const sines = table((position, column) => (column < half ? -1 : 1) * Math.sin(angle(position, column)));
  return (heads) => {
    const halves = [layers.part(heads, 1, half), layers.part(heads, 0, half)];
    const swapped = layers.graph.apply('Concat', halves, { axis: -1 });
    return layers.add(layers.multiply(heads, cosines), layers.multiply(swapped, sines));
  };
}

function windowMask(layers: Layers, window: number, maxTokens: number): string {
  const rows = rowPerToken(layers, maxTokens, maxTokens, (from, to) => (Math.abs(from - to) > window / 2 ? MASKED : 0));
  return layers.graph.apply('Gather', [rows, layers.positions], { axis: 1 });
}

type Cell = (position: number, column: number) => number;

function rowPerToken({ graph, positions }: Layers, maxTokens: number, width: number, value: Cell): string {
  const values = new Float32Array(maxTokens * width).map((_, cell) => value(Math.floor(cell / width), cell % width));
  return graph.apply('Gather', [graph.floats({ shape: [maxTokens, width], values }), positions]);
}
