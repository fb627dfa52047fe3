import { resolve } from 'node:path';
import { Injectable } from '@nestjs/common';
import { Environment, isHubVariable, OutboundHttp } from '@toolway/environment';
import type { Connection, RemoteConnection, StdioConnection } from '@toolway/servers';
import { AutoTransport } from './auto.transport.ts';
import { childEnvironment } from './child-environment.ts';
import { PeerUpstream } from './peer-upstream.ts';
import { ProcessLauncher } from './process-launcher.ts';
import { Remote } from './remote.ts';
import { createMask } from './secrets.ts';
import { SseTransport } from './sse.transport.ts';
import { StdioTransport } from './stdio.transport.ts';
import { StreamableHttpTransport } from './streamable-http.transport.ts';
import type { OpenOptions, Upstream } from './upstream.ts';
import { resolveVariables } from './variables.ts';

const REMOTE_TRANSPORTS = { 'streamable-http': StreamableHttpTransport, sse: SseTransport, auto: AutoTransport };

@Injectable()
export class Connector {
  constructor(
    private readonly environment: Environment,
    private readonly launcher: ProcessLauncher,
    private readonly http: OutboundHttp,
  ) {}

  /** Starts connecting. Throws `MissingValueError` at once; every other failure arrives through the upstream. */
  open(connection: Connection, options: OpenOptions): Upstream {
    const { resolved, used } = resolveVariables(connection, this.environment.variables);
    return resolved.type === 'stdio' ? this.launch(resolved, used, options) : this.dial(resolved, used, options);
  }

  private launch(connection: StdioConnection, used: Record<string, string>, options: OpenOptions): Upstream {
    const { variables, home, cwd } = this.environment;
    const expandHome = (path: string): string => path.replace(/^~(?=$|[/\\])/, () => home);
    const command = {
      command: expandHome(connection.command),
      args: connection.args,
      cwd: resolve(cwd, expandHome(connection.cwd ?? '')),
      env: childEnvironment(connection, variables, options.install),
    };
    for (const name of Array.isArray(connection.inheritEnv) ? connection.inheritEnv.filter(isHubVariable) : []) {
      queueMicrotask(() => options.onOutput(`${name} is not inherited: the hub's own variables never reach a server.`));
    }
    const mask = createMask(connection, { ...used, ...command.env });
    return new PeerUpstream((host) => new StdioTransport(host, this.launcher, command), options, mask);
  }

  private dial(connection: RemoteConnection, used: Record<string, string>, options: OpenOptions): Upstream {
    return new PeerUpstream(
      (host) => new REMOTE_TRANSPORTS[connection.type](host, new Remote(host, this.http, connection)),
      options,
      createMask(connection, used),
    );
  }
}
