import { z } from 'zod';
import { HIDDEN_STATES, type Architecture } from './architecture.ts';
import { activationSchema, encoderSchema, Layers } from './layers.ts';

const configSchema = encoderSchema.extend({
  model_type: z.string(),
  hidden_act: activationSchema,
  layer_norm_eps: z.number(),
  pad_token_id: z.int().default(1),
  position_embedding_type: z.literal('absolute').optional(),
});

/** BERT, and RoBERTa and XLM-RoBERTa, which differ only in counting positions from after the padding token. */
export const bert: Architecture = {
  vocabulary: 'embeddings.word_embeddings.weight',

  build(json, weights, maxTokens) {
    const config = configSchema.parse(json);
    const layers = new Layers(weights, config);
    const { graph } = layers;
    const addAndNormalise = (a: string, b: string, name: string) =>
      layers.normalise(layers.add(a, b), `${name}.LayerNorm`, config.layer_norm_eps);

    const first = config.model_type === 'bert' ? 0 : config.pad_token_id + 1;
    const rows = Array.from({ length: maxTokens }, (_, position) => first + position);
    const places = graph.floats(weights.rows('embeddings.position_embeddings.weight', rows));
    const segment = graph.floats(weights.rows('embeddings.token_type_embeddings.weight', [0]));
    let x = addAndNormalise(
      layers.add(layers.words, segment),
      graph.apply('Gather', [places, layers.positions]),
      'embeddings',
    );

    for (let index = 0; index < config.num_hidden_layers; index++) {
      const layer = `encoder.layer.${index}`;
      const project = (role: string) => layers.heads(layers.linear(x, `${layer}.attention.self.${role}`));
      const attended = layers.attend(project('query'), project('key'), project('value'));
      x = addAndNormalise(x, layers.linear(attended, `${layer}.attention.output.dense`), `${layer}.attention.output`);
      const inner = layers.activate(layers.linear(x, `${layer}.intermediate.dense`), config.hidden_act);
      x = addAndNormalise(x, layers.linear(inner, `${layer}.output.dense`), `${layer}.output`);
    }
    return graph.encode(x, HIDDEN_STATES);
  },
};
