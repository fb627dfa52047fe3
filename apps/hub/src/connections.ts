import type { Server as HttpServer, IncomingMessage, ServerResponse } from 'node:http';
import { Server, type Socket } from 'node:net';
import { setImmediate as nextTurn, setTimeout as sleep } from 'node:timers/promises';
import { Injectable, type OnModuleInit } from '@nestjs/common';
import { HttpAdapterHost } from '@nestjs/core';
import type { FastifyAdapter } from '@nestjs/platform-fastify';
import { isStanding } from '@toolway/mcp-transport';
import { InFlight } from '@toolway/protocol';

const POLL_MS = 10;
/** A connection that nobody has used for this long is unlikely to be used in the moment in which it is closed. */
const QUIET_MS = 500;
/** A turn of the event loop that is this short has had nothing to do. */
const IDLE_TURN_MS = 0.2;
const LULL_WAIT_MS = 1000;

const isOwed = (response: ServerResponse): boolean => !isStanding(response) || response.writableEnded;

async function until(condition: () => boolean, deadline: number): Promise<void> {
  while (!condition() && performance.now() < deadline) await sleep(POLL_MS);
}

/** The hub's HTTP connections, and how it parts with them. Deadlines are times of `performance.now()`. */
@Injectable()
export class Connections implements OnModuleInit {
  private readonly sockets = new Set<Socket>();
  private readonly responses = new InFlight<ServerResponse>();
  /** When a connection last opened or came free. */
  private stirredAt = 0;
  private isLeaving = false;

  constructor(private readonly adapters: HttpAdapterHost<FastifyAdapter>) {}

  private get server(): HttpServer {
    return this.adapters.httpAdapter.getInstance().server;
  }

  onModuleInit(): void {
    const { responses } = this;
    const stir = (): number => (this.stirredAt = performance.now());
    this.server.on('connection', (socket: Socket) => {
      stir();
      this.sockets.add(socket.once('close', () => this.sockets.delete(socket)));
    });
    this.server.prependListener('request', (_request: IncomingMessage, response: ServerResponse) => {
      const place = responses.add(response);
      response.on('close', () => {
        responses.take(place);
        stir();
      });
      if (this.isLeaving) response.setHeader('connection', 'close');
    });
  }

  /**
   * Leaves the traffic to other replicas. A proxy sends a POST elsewhere only if it could not connect, so the port is
   * closed, and nothing that arrives is refused: each connection is served once more, and told to close.
   */
  async handOver(deadline: number): Promise<void> {
    await this.closePort();
    this.isLeaving = true;
    for (const response of this.responses) if (!response.headersSent) response.setHeader('connection', 'close');
    let quietSince: number | undefined;
    await until(() => {
      const idle = new Set(this.sockets);
      for (const { req } of this.responses) idle.delete(req.socket);
      if (idle.size === 0) return ![...this.responses].some(isOwed);
      if (performance.now() - this.stirredAt < QUIET_MS) return false;
      // Only at the second look, as the first may follow a stall in which requests have arrived.
      if (quietSince === this.stirredAt) for (const socket of idle) socket.destroy();
      quietSince = this.stirredAt;
      return false;
    }, deadline);
  }

  /** Resolves when the requests that are open now have their answers. A standing stream counts once it is ended. */
  answered(deadline: number): Promise<void> {
    const owed = new Set([...this.responses].filter(isOwed));
    return until(() => ![...this.responses].some((response) => owed.has(response)), deadline);
  }

  /** The system resets the connections that wait to be accepted, so this waits for a moment in which there is none. */
  private async closePort(): Promise<void> {
    const deadline = performance.now() + LULL_WAIT_MS;
    await nextTurn();
    for (let isLull = false; !isLull && performance.now() < deadline;) {
      const began = performance.now();
      await nextTurn();
      isLull = this.stirredAt < began && performance.now() - began < IDLE_TURN_MS;
    }
    // The HTTP server's own `close` would also cut the idle connections, on which a request may be on its way.
    Server.prototype.close.call(this.server);
  }
}
