import { createHash } from 'node:crypto';

const WORDS = ['[UNK]', '[CLS]', '[SEP]', 'weather', 'umbrella', 'mail', 'letter'];
/** Which axis each word lies on, so that "umbrella" means "weather". */
const AXES = [0, 1, 2, 3, 3, 4, 4];
const WIDTH = 16;
const POSITIONS = 64;

function safetensors(tensors: Record<string, { shape: number[]; values: number[] }>): Buffer {
  let end = 0;
  const header = Object.entries(tensors).map(([name, { shape, values }]) => [
    name,
    { dtype: 'F32', shape, data_offsets: [end, (end += 4 * values.length)] },
  ]);
  const text = Buffer.from(JSON.stringify(Object.fromEntries(header)));
  const data = Float32Array.from(Object.values(tensors).flatMap(({ values }) => values));
  return Buffer.concat([Buffer.from(BigUint64Array.of(BigInt(text.length)).buffer), text, Buffer.from(data.buffer)]);
}

/** The files of a one-layer BERT that knows four words. Its layer has small weights, which differ with the seed. */
export function tinyModel(seed = 0): Record<string, Buffer> {
  const tensor = (shape: number[], value: (cell: number) => number) => ({
    shape,
    values: Array.from({ length: shape.reduce((a, b) => a * b) }, (_, cell) => value(cell)),
  });
  const layer = 'encoder.layer.0';
  const linear = ['self.query', 'self.key', 'self.value', 'output.dense']
    .map((name) => `attention.${name}`)
    .concat('intermediate.dense', 'output.dense')
    .map((name) => [`${layer}.${name}.weight`, tensor([WIDTH, WIDTH], (cell) => Math.sin(cell + seed) / 100)]);
  const norms = ['embeddings', `${layer}.attention.output`, `${layer}.output`].map((name) => [
    `${name}.LayerNorm.weight`,
    // The last one mutes the axes of the tokens that are no words.
    tensor([WIDTH], (axis) => (name === `${layer}.output` && axis < 3 ? 0.01 : 1)),
  ]);
  const weights = safetensors({
    'embeddings.word_embeddings.weight': tensor([WORDS.length, WIDTH], (cell) =>
      Number(AXES[Math.floor(cell / WIDTH)] === cell % WIDTH),
    ),
    'embeddings.position_embeddings.weight': tensor([POSITIONS, WIDTH], () => 0),
    'embeddings.token_type_embeddings.weight': tensor([1, WIDTH], () => 0),
    ...Object.fromEntries([...linear, ...norms]),
  });
  const config = {
    model_type: 'bert',
    hidden_size: WIDTH,
    num_attention_heads: 2,
    num_hidden_layers: 1,
    hidden_act: 'gelu',
    layer_norm_eps: 1e-12,
    max_position_embeddings: POSITIONS,
  };
  const tokenizer = {
    added_tokens: [],
    normalizer: { type: 'Lowercase' },
    pre_tokenizer: { type: 'BertPreTokenizer' },
    post_processor: { type: 'BertProcessing', cls: ['[CLS]', 1], sep: ['[SEP]', 2] },
    decoder: null,
    model: {
      type: 'WordPiece',
      unk_token: '[UNK]',
      continuing_subword_prefix: '##',
      vocab: Object.fromEntries(WORDS.map((word, id) => [word, id])),
    },
  };
  return {
    'config.json': Buffer.from(JSON.stringify(config)),
    'tokenizer.json': Buffer.from(JSON.stringify(tokenizer)),
    'model.safetensors': weights,
  };
}

/** As Hugging Face lists a repository. */
export function listingOf(files: Record<string, Buffer>) {
  return Object.entries(files).map(([path, bytes]) => {
    const oid = createHash('sha256').update(bytes).digest('hex');
    return { path, size: bytes.length, oid, lfs: { oid } };
  });
}
