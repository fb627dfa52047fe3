import protobuf from 'protobufjs';
import type { Tensor } from './safetensors.ts';

/** The fields of onnx.proto that a graph needs. */
const ModelProto = protobuf
  .parse(
    `syntax = "proto2";
     message Model { optional int64 irVersion = 1; optional Graph graph = 7; repeated Opset opsets = 8; }
     message Opset { optional int64 version = 2; }
     message Graph {
       repeated Node nodes = 1; optional string name = 2; repeated Tensor constants = 5;
       repeated Value inputs = 11; repeated Value outputs = 12;
     }
     message Node {
       repeated string inputs = 1; repeated string outputs = 2; optional string op = 4;
       repeated Attribute attributes = 5;
     }
     message Attribute {
       optional string name = 1; optional float f = 2; optional int64 i = 3; repeated int64 ints = 8;
       optional int32 type = 20;
     }
     message Tensor { repeated int64 shape = 1; optional int32 type = 2; optional string name = 8; optional bytes data = 9; }
     message Value { optional string name = 1; optional Type type = 2; }
     message Type { optional TensorType tensor = 1; }
     message TensorType { optional int32 element = 1; }`,
  )
  .root.lookupType('Model');

const IR_VERSION = 9;
const OPSET = 20;
export const ELEMENT_TYPES = { float32: 1, uint8: 2, int8: 3, int64: 7 } as const;

type ElementType = keyof typeof ELEMENT_TYPES;
/** A bare number is an integer. */
type Attribute = number | readonly number[] | { readonly float: number };

/** Writes an ONNX model. Each method adds a step and returns the name of its result. */
export class OnnxGraph {
  readonly #nodes: object[] = [];
  readonly #constants: object[] = [];
  readonly #inputs: object[] = [];
  #names = 0;

  input(name: string, type: ElementType): string {
    this.#inputs.push(describe(name, type));
    return name;
  }

  floats({ shape, values }: Tensor): string {
    return this.#constant('float32', shape, values);
  }

  scalar(value: number): string {
    return this.floats({ shape: [], values: Float32Array.of(value) });
  }

  bytes(shape: readonly number[], values: Int8Array | Uint8Array): string {
    return this.#constant(values instanceof Int8Array ? 'int8' : 'uint8', shape, values);
  }

  integers(...values: number[]): string {
    return this.#constant('int64', [values.length], BigInt64Array.from(values, BigInt));
  }

  /** Applies an operator of https://onnx.ai/onnx/operators/. */
  apply(op: string, inputs: readonly string[], attributes: Readonly<Record<string, Attribute>> = {}): string {
    const output = this.#name();
    this.#nodes.push({ op, inputs, outputs: [output], attributes: Object.entries(attributes).map(encodeAttribute) });
    return output;
  }

  /** The model's file, with a result under the name that callers will ask for. */
  encode(result: string, outputName: string): Uint8Array {
    const graph = {
      name: 'encoder',
      nodes: [...this.#nodes, { op: 'Identity', inputs: [result], outputs: [outputName] }],
      constants: this.#constants,
      inputs: this.#inputs,
      outputs: [describe(outputName, 'float32')],
    };
    return ModelProto.encode({ irVersion: IR_VERSION, opsets: [{ version: OPSET }], graph }).finish();
  }

  #constant(type: ElementType, shape: readonly number[], { buffer, byteOffset, byteLength }: ArrayBufferView): string {
    const name = this.#name();
    this.#constants.push({ name, shape, type: ELEMENT_TYPES[type], data: Buffer.from(buffer, byteOffset, byteLength) });
    return name;
  }

  #name(): string {
    return `v${this.#names++}`;
  }
}

function describe(name: string, type: ElementType): object {
  return { name, type: { tensor: { element: ELEMENT_TYPES[type] } } };
}

function encodeAttribute([name, value]: [string, Attribute]): object {
  if (typeof value === 'number') return { name, type: 2, i: value };
  return 'float' in value ? { name, type: 1, f: value.float } : { name, type: 7, ints: value };
}
