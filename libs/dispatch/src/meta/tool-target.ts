import type { Payload } from '@toolway/protocol';
import { z } from 'zod';
import type { Target } from '../target.ts';
import { readArguments } from './arguments.ts';

const schema = z.object({
  toolName: z.string('must be the name of a tool').min(1, 'must be the name of a tool'),
  serverName: z.string('must be the name of a server').nullish(),
});

/** The tool that a meta-tool's arguments name. */
export function targetIn(args: Payload): Target {
  const { toolName, serverName } = readArguments(schema, args);
  return { kind: 'tools', name: toolName, serverName: serverName || undefined, isIndirect: true };
}
