import { basename, resolve } from 'node:path';
import { unescape } from 'node:querystring';
import { pathToFileURL } from 'node:url';
import { Injectable } from '@nestjs/common';
import { Environment, isHubVariable, OutboundHttp } from '@toolway/environment';
import type { Connection, RemoteConnection, StdioConnection } from '@toolway/servers';
import { mayPass } from './call-headers.ts';
import { childEnvironment } from './child-environment.ts';
import { ClientRole } from './client-role.ts';
import { reachRemote } from './http-era.ts';
import { LinkedUpstream, type LinkOpener } from './linked-upstream.ts';
import { ProcessLauncher } from './process-launcher.ts';
import { Remote } from './remote.ts';
import { createMask } from './secrets.ts';
import { reachProcess } from './stdio-era.ts';
import { StdioTransport } from './stdio.transport.ts';
import type { OpenOptions, Upstream } from './upstream.ts';
import { resolveVariables } from './variables.ts';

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
    const { variables, cwd } = this.environment;
    const command = {
      command: this.expandHome(connection.command),
      args: connection.args,
      cwd: resolve(cwd, this.expandHome(connection.cwd ?? '')),
      env: childEnvironment(connection, variables, options.install),
    };
    for (const name of Array.isArray(connection.inheritEnv) ? connection.inheritEnv.filter(isHubVariable) : []) {
      queueMicrotask(() => options.onOutput(`${name} is not inherited: the hub's own variables never reach a server.`));
    }
    const mask = createMask(connection, { ...used, ...command.env });
    const reach = (links: LinkOpener): Promise<void> =>
      reachProcess(links, (host) => new StdioTransport(host, this.launcher, command), connection, options.memory);
    return new LinkedUpstream(reach, connection, options, this.roleFor(connection), mask);
  }

  private dial(connection: RemoteConnection, used: Record<string, string>, options: OpenOptions): Upstream {
    for (const name of connection.passthroughHeaders.filter((one) => !mayPass(one.toLowerCase(), options.hub))) {
      queueMicrotask(() => options.onOutput(`${name} is not passed through: a client means that header for the hub.`));
    }
    const reach = (links: LinkOpener): Promise<void> =>
      reachRemote(links, (host) => new Remote(host, this.http, connection, options.hub), connection, options.memory);
    return new LinkedUpstream(reach, connection, options, this.roleFor(connection), createMask(connection, used));
  }

  private roleFor(connection: Connection): ClientRole {
    const roots = connection.roots.map((root) => {
      const uri = root.startsWith('file://')
        ? root
        : pathToFileURL(resolve(this.environment.cwd, this.expandHome(root))).href;
      return { uri, name: unescape(basename(uri)) };
    });
    return new ClientRole(connection, roots);
  }

  private expandHome(path: string): string {
    return path.replace(/^~(?=$|[/\\])/, () => this.environment.home);
  }
}
