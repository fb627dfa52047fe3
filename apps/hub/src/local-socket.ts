import { once } from 'node:events';
import { chmod } from 'node:fs/promises';
import { createServer, type IncomingMessage, type Server, type ServerResponse } from 'node:http';
import type { Socket } from 'node:net';
import { Injectable } from '@nestjs/common';
import { HttpAdapterHost } from '@nestjs/core';
import type { FastifyAdapter } from '@nestjs/platform-fastify';
import { admitAsLocalAdmin } from '@toolway/auth';
import { Database } from '@toolway/database';
import { describeError, Environment, Logger, type StartFlags } from '@toolway/environment';
import {
  announce,
  CONTROL,
  reserve,
  withdraw,
  type HubProcess,
  type HubRecord,
  type Launch,
} from '@toolway/local-socket';
import { LocalOperations } from './local-operations.ts';

/** The command that runs this hub as a process of its own. */
export interface Runner {
  readonly flags: StartFlags;
  readonly logFile: string | undefined;
  stop(): void;
}

function sendJson(response: ServerResponse, body: HubProcess | Launch): void {
  response.writeHead(200, { 'content-type': 'application/json' }).end(JSON.stringify(body));
}

/** Serves the hub's routes on a socket that only the owner of the data directory can open, with no sign-in. */
@Injectable()
export class LocalSocket {
  runner: Runner | undefined;
  private server: Server | undefined;
  private record: HubRecord | undefined;
  private readonly connections = new Set<Socket>();

  constructor(
    private readonly adapters: HttpAdapterHost<FastifyAdapter>,
    private readonly environment: Environment,
    private readonly database: Database,
    private readonly operations: LocalOperations,
    private readonly logger: Logger,
  ) {}

  /** Never fails: on a file system that has no sockets, the hub is still of use over the network. */
  async open(url: string): Promise<void> {
    const { host } = new URL(url);
    this.server = createServer((request, response) => {
      if (!this.control(request, response, url)) this.route(request, response, host);
    }).on('connection', (socket: Socket) => {
      admitAsLocalAdmin(socket);
      this.connections.add(socket.once('close', () => this.connections.delete(socket)));
    });
    try {
      const { socket } = (this.record = reserve(this.environment.dataDir));
      await once(this.server.listen(socket), 'listening');
      if (process.platform !== 'win32') await chmod(socket, 0o600);
      announce(this.record);
    } catch (error) {
      this.close();
      this.logger.warn({ cause: describeError(error) }, 'There is no local socket, so the toolway command needs --url');
    }
  }

  close(): void {
    this.server?.close();
    for (const socket of this.connections) socket.destroy();
    try {
      if (this.record) withdraw(this.record);
    } catch (error) {
      this.logger.warn({ cause: describeError(error) }, 'Cannot remove the local socket');
    }
  }

  /** As if it had come to the hub's address, so that the addresses in answers are ones that clients can use. */
  private route(request: IncomingMessage, response: ServerResponse, host: string): void {
    request.url = `${this.environment.basePath}${request.url ?? '/'}`;
    request.headers.host = host;
    this.adapters.httpAdapter.getInstance().routing(request, response);
  }

  private control({ method, url: path, socket }: IncomingMessage, response: ServerResponse, url: string): boolean {
    const { runner } = this;
    const { cwd, variables } = this.environment;
    if (method === 'GET' && path === CONTROL.process) {
      sendJson(response, { pid: process.pid, url, database: this.database.kind, logFile: runner?.logFile });
    } else if (method === 'GET' && path === CONTROL.backup) {
      void this.operations.backUp(response);
    } else if (method === 'POST' && path === CONTROL.rotateKey) {
      void this.operations.rotateKey(response);
    } else if (runner && method === 'GET' && path === CONTROL.launch) {
      sendJson(response, { cwd, flags: runner.flags, variables });
    } else if (runner && method === 'POST' && path === CONTROL.stop) {
      // The system closes it when the process ends, by when the port and the database are free.
      this.connections.delete(socket.unref());
      response.writeHead(202).flushHeaders();
      runner.stop();
    } else return false;
    return true;
  }
}
