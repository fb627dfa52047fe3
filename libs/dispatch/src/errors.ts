import { KINDS, type Kind } from '@toolway/catalog';
import { RpcCode, RpcError } from '@toolway/protocol';
import type { Server } from '@toolway/servers';
import type { InstanceStatus } from '@toolway/supervision';
import type { Entry } from '@toolway/view';

const MAX_NAME_LENGTH = 256;

/** A caller's text, cut to a length fit for a message or a row. */
export const clipped = (name: string): string =>
  // The copy lets go of the request, which a slice would keep in memory.
  Buffer.from(name.slice(0, MAX_NAME_LENGTH)).toString();

/** A name that the caller cannot use. A hidden item and one that does not exist are told alike. */
export class UnknownNameError extends RpcError {
  constructor(
    kind: Kind,
    name: string,
    readonly candidates: readonly Entry[],
    starting: readonly Server[],
  ) {
    const { noun } = KINDS[kind];
    const stillStarting = starting.length > 0 ? ` Still starting: ${namesOf(starting)}.` : '';
    super(
      RpcCode.InvalidParams,
      candidates.length > 0
        ? `The ${noun} name "${clipped(name)}" is ambiguous. Use a full name: ${namesOf(candidates)}.`
        : `Unknown ${noun}: "${clipped(name)}".${stillStarting}`,
    );
  }
}

const namesOf = (named: readonly { name: string }[]): string => named.map(({ name }) => name).join(', ');

export const invalidParams = (message: string): RpcError => new RpcError(RpcCode.InvalidParams, message);

/** The cause is left out, since it may name paths and hosts. */
export function unavailable(server: Server, { state }: InstanceStatus): RpcError {
  const why = state === 'needs-value' ? 'lacks a value that an admin must supply' : 'is not running';
  return new RpcError(RpcCode.ServerUnavailable, `The server "${server.name}" ${why}. The hub's log has the cause.`);
}

export function describeTimeout(server: Server, timeoutMs: number, what = 'answer'): string {
  const setting = server.options.timeout ? "the server's options.timeout" : 'setting calls.timeoutMs';
  return `The server "${server.name}" did not ${what} within ${timeoutMs} ms (${setting}).`;
}
