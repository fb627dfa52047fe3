import type { ClientId } from '../endpoints/snippets.ts';

export interface ClientLimits {
  /** Of all its servers together. */
  readonly tools?: number;
  readonly nameLength?: number;
  /** The name under which the client knows the hub counts toward `nameLength`. */
  readonly countsServerName?: true;
  /** Of a description, and of instructions. */
  readonly textBytes?: number;
  /** It takes these keywords out of a schema. */
  readonly strips?: readonly string[];
  /** Some of its versions skip a tool whose schema has one of these at its top. */
  readonly skipsAtTop?: readonly string[];
}

/** What the APIs of the models behind every client demand of a tool's name. */
export const MODEL_NAME = { pattern: /^[\w-]+$/, length: 64 };

/** Those of other clients are not known. */
export const LIMITS: Partial<Record<ClientId, ClientLimits>> = {
  'claude-code': { textBytes: 2048, skipsAtTop: ['anyOf', 'oneOf', 'allOf'] },
  cursor: { tools: 40, nameLength: 60, countsServerName: true },
  'gemini-cli': { nameLength: 63, strips: ['additionalProperties'] },
  windsurf: { tools: 100 },
};
