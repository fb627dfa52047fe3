import { Injectable, type OnModuleDestroy } from '@nestjs/common';
import { InFlight } from '@toolway/protocol';

const TICK_MS = 1000;

/** A response that must not stay silent for long, or proxies and clients would drop it. */
export interface Waiting {
  /** Called about once a second. */
  tick(): void;
}

/** One timer for all open responses, which costs a call far less than a timer of its own. */
@Injectable()
export class Heartbeat implements OnModuleDestroy {
  readonly waiting = new InFlight<Waiting>();
  private readonly timer = setInterval(() => {
    for (const response of this.waiting) response.tick();
  }, TICK_MS).unref();

  onModuleDestroy(): void {
    clearInterval(this.timer);
  }
}
