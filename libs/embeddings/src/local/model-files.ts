import { z } from 'zod';

export const CONFIG = 'config.json';
export const TOKENIZER = 'tokenizer.json';
export const SAFETENSORS = 'model.safetensors';

/** What sentence-transformers saves beside a model. A model works without them. */
export const SETTINGS_FILES = {
  tokenizer: 'tokenizer_config.json',
  pooling: '1_Pooling/config.json',
  length: 'sentence_bert_config.json',
  prompts: 'config_sentence_transformers.json',
  modules: 'modules.json',
} as const;

const ONNX_FILES = ['onnx/model_quantized.onnx', 'onnx/model.onnx', 'model_quantized.onnx', 'model.onnx'];

/** The values of `model_type` that run from their safetensors. */
export const modelTypeSchema = z.enum(['bert', 'roberta', 'xlm-roberta', 'modernbert']);

/** The files that may hold the weights of a model with this config.json, best first. */
export function weightFiles(config: unknown): string[] {
  return z.object({ model_type: modelTypeSchema }).safeParse(config).success
    ? [SAFETENSORS, ...ONNX_FILES]
    : ONNX_FILES;
}

export const NO_WEIGHTS =
  `it has neither an ONNX export (${ONNX_FILES.join(', ')}) ` +
  `nor ${SAFETENSORS} for one of the types ${modelTypeSchema.options.join(', ')}`;
