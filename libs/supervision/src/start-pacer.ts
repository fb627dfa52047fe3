/** A start that takes longer waits for the network or hangs, and neither should hold up the others. */
const MAX_TURN_MS = 2000;

export interface Turn {
  readonly isWaiting: boolean;
  /** Lets it start at once, whatever the limit. */
  hurry(): void;
  /** Gives up its place, or its place in the queue. */
  end(): void;
}

/** Lets only so many processes start at once, so that a hundred do not starve each other and the calls. */
export class StartPacer {
  private readonly queue = new Set<Turn>();
  private readonly starting = new Set<Turn>();

  constructor(private readonly limit: () => number) {}

  /** Calls `start` when its turn comes, and never before this returns. */
  enqueue(start: () => void): Turn {
    const { queue, starting } = this;
    let timer: NodeJS.Timeout | undefined;
    const turn: Turn = {
      get isWaiting() {
        return queue.has(turn);
      },
      hurry: () => {
        if (!queue.delete(turn)) return;
        starting.add(turn);
        timer = setTimeout(() => turn.end(), MAX_TURN_MS);
        queueMicrotask(start);
      },
      end: () => {
        clearTimeout(timer);
        queue.delete(turn);
        if (starting.delete(turn)) this.admit();
      },
    };
    queue.add(turn);
    this.admit();
    return turn;
  }

  private admit(): void {
    for (const turn of this.queue) {
      if (this.starting.size >= this.limit()) return;
      turn.hurry();
    }
  }
}
