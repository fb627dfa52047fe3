import { basename, resolve } from 'node:path';
import { unescape } from 'node:querystring';
import { pathToFileURL } from 'node:url';
import { Injectable } from '@nestjs/common';
import { Environment, isHubVariable, OutboundHttp } from '@toolway/environment';
import { headersOf } from '@toolway/openapi';
import {
  isWebAddress,
  type Connection,
  type Program,
  type RemoteConnection,
  type StdioConnection,
} from '@toolway/servers';
import { Authorizer } from './authorizer.ts';
import { mayPass } from './call-headers.ts';
import { childEnvironment } from './child-environment.ts';
import { ClientRole } from './client-role.ts';
import { Failure } from './failure.ts';
import { reachRemote } from './http-era.ts';
import { LinkedUpstream, type LinkOpener } from './linked-upstream.ts';
import { Library } from './local/library.ts';
import { reachLocal } from './local/local.transport.ts';
import { RestService } from './local/rest-service.ts';
import { ManagedProcess } from './managed-process.ts';
import { ProcessLauncher, type Command } from './process-launcher.ts';
import { Remote } from './remote.ts';
import { createHider, createMask, type Mask } from './secrets.ts';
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

  /** Starts connecting. Throws a `Failure` at once if a value is missing; every other failure arrives through the upstream. */
  open(connection: Connection, options: OpenOptions): Upstream {
    const { resolved, used } = resolveVariables(connection, this.environment.variables);
    if (resolved.type === 'library') {
      return new LinkedUpstream(
        reachLocal(() => new Library(resolved)),
        resolved,
        options,
        this.roleFor(resolved),
        createMask(resolved, {}),
      );
    }
    const { env, headers } = options.values ?? {};
    // Under telling names, so that even a short one is masked.
    const secrets = {
      ...used,
      ...Object.fromEntries(Object.entries({ ...env, ...headers }).map(([name, value]) => [`secret ${name}`, value])),
    };
    return resolved.type === 'stdio'
      ? this.launch({ ...resolved, env: { ...resolved.env, ...env } }, secrets, options)
      : this.dial({ ...resolved, headers: { ...resolved.headers, ...headers } }, secrets, options);
  }

  private launch(connection: StdioConnection, used: Record<string, string>, options: OpenOptions): Upstream {
    const command = this.commandOf(connection, options);
    const mask = createMask(connection, { ...used, ...command.env });
    const reach = (links: LinkOpener): Promise<void> =>
      reachProcess(links, (host) => new StdioTransport(host, this.launcher, command), connection, options.memory);
    return new LinkedUpstream(reach, connection, options, this.roleFor(connection), mask);
  }

  private dial(connection: RemoteConnection, used: Record<string, string>, options: OpenOptions): Upstream {
    const { url, passthroughHeaders, managedProcess: program } = connection;
    if (![url || undefined, connection.openapi?.url].every((one) => one === undefined || isWebAddress(one))) {
      const reason = 'With its variables filled in, "url" is not an http:// or https:// address.';
      throw new Failure('missing_value', reason, 'Correct it, or those variables.');
    }
    for (const name of passthroughHeaders.filter((one) => !mayPass(one.toLowerCase(), options.hub))) {
      queueMicrotask(() => options.onOutput(`${name} is not passed through: a client means that header for the hub.`));
    }
    const plan = program && { ...program, command: this.commandOf(program, options), url: new URL(url) };
    const authorizer = this.authorizerFor(connection, options);
    const maskOfDefinition = createMask(connection, { ...used, ...plan?.command.env });
    const mask: Mask = (text) => maskOfDefinition(authorizer?.hide(text) ?? text);
    const managed = plan && new ManagedProcess(plan, this.launcher, this.http, options, mask);
    const reach = this.reachOf(connection, options, authorizer);
    return new LinkedUpstream(reach, connection, options, this.roleFor(connection), mask, managed);
  }

  private reachOf(
    connection: RemoteConnection,
    { hub, memory, strangers, values }: OpenOptions,
    authorizer: Authorizer | undefined,
  ): (links: LinkOpener) => Promise<void> {
    const { type, protocol, openapi } = connection;
    if (type !== 'openapi')
      return (links) =>
        reachRemote(
          links,
          (host) => new Remote(host, this.http, connection, hub, authorizer),
          { type, protocol },
          memory,
        );
    if (!openapi) throw new Failure('missing_value', '"openapi" is missing.', 'Give the description.');
    const service = { ...connection, headers: { ...connection.headers, ...headersOf(openapi.security) } };
    return reachLocal((host) => {
      // A request that fails says nothing of the others, and starting anew would read the whole description again.
      const remoteAt = (url: string): Remote =>
        new Remote({ ...host, lose: () => undefined }, this.http, { ...service, url }, hub, authorizer);
      const hideOwn = createHider(service.headers, [
        openapi.security?.value ?? '',
        ...Object.values(values?.headers ?? {}),
      ]);
      const hide = (text: string): string => hideOwn(authorizer?.hide(text) ?? text);
      return new RestService(host, service, openapi, { http: this.http, strangers, hide, remoteAt });
    });
  }

  /** A definition that sends an Authorization header of its own has chosen against OAuth, unless it asks for it. */
  private authorizerFor(connection: RemoteConnection, { bearerFor, values }: OpenOptions): Authorizer | undefined {
    const { url, headers, passthroughHeaders, oauth } = connection;
    if (connection.type === 'openapi' && !oauth) return undefined;
    const { username = '', password = '' } = URL.parse(url) ?? {};
    const hasOwn =
      username + password !== '' ||
      [...Object.keys(headers), ...passthroughHeaders].some((name) => /^authorization$/i.test(name));
    return bearerFor && (oauth ?? values ?? !hasOwn) ? new Authorizer(bearerFor(connection)) : undefined;
  }

  private commandOf(program: Program, options: OpenOptions): Command {
    const { variables, cwd } = this.environment;
    for (const name of Array.isArray(program.inheritEnv) ? program.inheritEnv.filter(isHubVariable) : []) {
      queueMicrotask(() => options.onOutput(`${name} is not inherited: the hub's own variables never reach a server.`));
    }
    return {
      command: this.expandHome(program.command),
      args: program.args,
      cwd: resolve(cwd, this.expandHome(program.cwd ?? '')),
      env: childEnvironment(program, variables, options.install),
    };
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
