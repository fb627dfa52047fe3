import { KINDS } from '@toolway/catalog';
import { isModern, RpcCode, RpcError } from '@toolway/protocol';
import type { Server } from '@toolway/servers';
import { isFailing, maxCopiesOf, type State } from '@toolway/supervision';
import { qualified, type Entry, type View } from '@toolway/view';
import type { Context } from './context.ts';
import type { Target } from './target.ts';

const MAX_NAME_LENGTH = 256;

/** A caller's text, cut to a length fit for a message or a row. */
export const clipped = (name: string): string =>
  // The copy lets go of the request, which a slice would keep in memory.
  Buffer.from(name.slice(0, MAX_NAME_LENGTH)).toString();

/** A name that the caller cannot use. A hidden item and one that does not exist are told alike. */
export class UnknownNameError extends RpcError {
  constructor(
    readonly target: Target,
    readonly candidates: readonly Entry[],
    starting: readonly Server[],
  ) {
    const { kind, name } = target;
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

export function unknownResource({ revision }: Context, view: View, uri: string): RpcError {
  const claimants = view.resources.claimants(uri);
  const shown = clipped(uri);
  const message =
    claimants.length > 1
      ? `Several servers have the resource "${shown}". Use one of: ${claimants.map(({ id }) => qualified(shown, id)).join(', ')}.`
      : `Resource not found: "${shown}".`;
  return new RpcError(isModern(revision) ? RpcCode.InvalidParams : RpcCode.ResourceNotFound, message, { uri: shown });
}

const WHY_UNAVAILABLE: Partial<Record<State, string>> = {
  'needs-value': 'lacks a value that an admin must supply',
  'needs-sign-in': 'needs an admin to sign in to it',
  stopped: 'has been stopped',
  disabled: 'has no enabled instance',
};

/** The cause is left out, since it may name paths and hosts. `which` narrows the server to some of its instances. */
export function unavailable(server: Server, state: State, which = ''): RpcError {
  const why = WHY_UNAVAILABLE[state] ?? 'is not running';
  const more = isFailing(state) ? " The hub's log has the cause." : '';
  return new RpcError(RpcCode.ServerUnavailable, `The server "${server.name}"${which} ${why}.${more}`);
}

export function noRoom(server: Server): RpcError {
  const [each, max] = [server.isolation === 'session' ? 'client' : 'user', maxCopiesOf(server)];
  const limit = max === server.maxIsolated ? " (the server's maxIsolated)" : '';
  const message = `The server "${server.name}" gives each ${each} a copy of its own, and all ${max} are taken${limit}. Try again later.`;
  return new RpcError(RpcCode.ServerUnavailable, message);
}

export const timeoutOf = (view: View, server: Server): number =>
  server.options.timeout ?? view.snapshot.settings['calls.timeoutMs'];

export const describeTotalTimeout = ({ name, options }: Server): string =>
  `The server "${name}" did not finish within ${options.maxTotalTimeout ?? 0} ms (the server's options.maxTotalTimeout).`;

export function describeTimeout(server: Server, timeoutMs: number, what = 'answer'): string {
  const setting = server.options.timeout ? "the server's options.timeout" : 'setting calls.timeoutMs';
  return `The server "${server.name}" did not ${what} within ${timeoutMs} ms (${setting}).`;
}
