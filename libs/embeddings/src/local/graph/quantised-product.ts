import { ELEMENT_TYPES, type OnnxGraph } from './onnx-graph.ts';
import type { Tensor } from './safetensors.ts';

const LEVELS = 127;
const ZERO_POINT = 128;
/** Keeps a row of zeros from being divided by zero. */
const TINY = 1e-12;

/**
 * Multiplies each token's row by a layer's weights (outputs × inputs) in 8 bits, which WebAssembly does over twice as
 * fast. Each token and each output has its own scale, since a few are far larger than the rest.
 */
export function quantisedProduct(graph: OnnxGraph, x: string, weights: Tensor): string {
  const { columns, scales } = quantise(weights);
  const peaks = graph.apply('ReduceMax', [graph.apply('Abs', [x]), graph.integers(-1)]);
  const steps = graph.apply('Add', [graph.apply('Div', [peaks, graph.scalar(LEVELS)]), graph.scalar(TINY)]);
  const zero = graph.bytes([], Uint8Array.of(ZERO_POINT));
  const rows = graph.apply('QuantizeLinear', [graph.apply('Div', [x, steps]), graph.scalar(1), zero]);
  const sums = graph.apply('MatMulInteger', [rows, graph.bytes(weights.shape.toReversed(), columns), zero]);
  const product = graph.apply('Mul', [graph.apply('Cast', [sums], { to: ELEMENT_TYPES.float32 }), steps]);
  return graph.apply('Mul', [product, graph.floats({ shape: [scales.length], values: scales })]);
}

function quantise({ shape: [outputs = 0, inputs = 0], values }: Tensor): { columns: Int8Array; scales: Float32Array } {
  const columns = new Int8Array(values.length);
  const scales = new Float32Array(outputs).map((_, output) => {
    const row = values.subarray(output * inputs, (output + 1) * inputs);
    const step = row.reduce((peak, value) => Math.max(peak, Math.abs(value)), TINY) / LEVELS;
    row.forEach((value, input) => (columns[input * outputs + output] = Math.round(value / step)));
    return step;
  });
  return { columns, scales };
}
