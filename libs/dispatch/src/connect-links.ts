import { Injectable } from '@nestjs/common';
import { Environment } from '@toolway/environment';
import { Credentials } from '@toolway/oauth';
import { RpcCode, RpcError } from '@toolway/protocol';
import type { Server } from '@toolway/servers';
import { Supervisor } from '@toolway/supervision';
import { TransportError, type FailureCode } from '@toolway/upstreams';
import type { Context } from './context.ts';
import { noRoom, unavailable } from './errors.ts';

const ASKS: Partial<Record<FailureCode, string>> = {
  needs_sign_in: 'needs the user to sign in again, or to allow more',
  unauthorized: "does not accept the user's credential",
};

/** Tells the caller of a server that is per user what stands in the way, and where to mend it. */
@Injectable()
export class ConnectLinks {
  constructor(
    private readonly credentials: Credentials,
    private readonly supervisor: Supervisor,
    private readonly environment: Environment,
  ) {}

  /** For a call that has found no tools or no running copy. */
  refusal(context: Context, server: Server): RpcError {
    const { user } = context.principal;
    if (!user) {
      const message = `The server "${server.name}" uses each user's own account, and this client acts for no user. Use a key that has an owner, or sign in.`;
      return new RpcError(RpcCode.NotConnected, message);
    }
    if (!this.credentials.complete(server, user.id)) return this.link(context, server, "needs the user's own account");
    const copy = this.supervisor.copyOfUser(server.id, user.id);
    const code = copy?.failures.last?.failure.code;
    const state = copy?.state ?? this.supervisor.stateOf(server.id);
    if (!code) return !copy && state === 'idle' ? noRoom(server) : unavailable(server, state);
    return this.link(context, server, ASKS[code] ?? "has failed with the user's credential, which may be the cause");
  }

  /** The same error, unless the server has refused the user's credential. */
  explained(context: Context, server: Server, error: unknown): unknown {
    if (!(error instanceof RpcError) || error.code !== RpcCode.ServerUnavailable || !context.principal.user)
      return error;
    const copy = this.supervisor.copyOfUser(server.id, context.principal.user.id);
    const code =
      error instanceof TransportError ? error.detail.code : copy?.ready ? undefined : copy?.failures.last?.failure.code;
    const ask = code && ASKS[code];
    return ask ? this.link(context, server, ask) : error;
  }

  private link({ headers }: Context, { name }: Server, why: string): RpcError {
    // They may be forged, but the link goes only to whoever has sent them.
    const protocol = headers['x-forwarded-proto'] === 'https' ? 'https' : 'http';
    const host = String(headers['x-forwarded-host'] ?? headers.host);
    const url = `${this.environment.addressFor({ protocol, host })}/connections?server=${encodeURIComponent(name)}`;
    return new RpcError(
      RpcCode.NotConnected,
      `The server "${name}" ${why}. Ask the user to connect at ${url} and then try again.`,
      { url },
    );
  }
}
