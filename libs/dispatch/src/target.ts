import type { Item, NamedKind } from '@toolway/catalog';
import type { Server, Tags } from '@toolway/servers';

/** What a caller asks for, by name or URI. */
export interface Target {
  readonly kind: NamedKind | 'resources';
  readonly name: string;
  readonly serverName?: string | undefined;
  /** What its instance must have, or which that must be. */
  readonly tags?: Tags | undefined;
  readonly instanceId?: string;
  /** The request completes an argument of the prompt or template, instead of using it. */
  readonly isCompletion?: true;
  /** It was named inside a meta-tool's arguments, so the request's headers say nothing of it. */
  readonly isIndirect?: true;
}

/** Where a target leads. */
export interface Route {
  readonly server: Server;
  /** The server's own name or URI for it. */
  readonly key: string;
  readonly item?: Item;
  readonly isReadOnly?: boolean;
}

const USES = {
  tools: { method: 'tools/call', field: 'name', noun: 'tool' },
  prompts: { method: 'prompts/get', field: 'name', noun: 'prompt' },
  resources: { method: 'resources/read', field: 'uri', noun: 'resource' },
} as const;

const COMPLETIONS = {
  tools: USES.tools,
  prompts: { method: 'completion/complete', field: 'name', noun: 'completion' },
  resources: { method: 'completion/complete', field: 'uri', noun: 'completion' },
} as const;

/** The method that a target stands for, the field that names it there, and its kind in the call log. */
export const useOf = ({ kind, isCompletion }: Target) => (isCompletion ? COMPLETIONS : USES)[kind];
