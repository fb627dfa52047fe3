import type { Database } from './database.ts';

/** Has a buffer written a while after it was added to, one write at a time. While the database is away, it waits. */
export class WriteBehind {
  private timer: NodeJS.Timeout | undefined;
  private writing = Promise.resolve();

  constructor(
    private readonly database: Database,
    private readonly delayMs: number,
    /** Must not reject. */
    private readonly write: () => Promise<void>,
  ) {}

  schedule(): void {
    this.timer ??= setTimeout(() => void this.flush(), this.delayMs).unref();
  }

  flush(): Promise<void> {
    return (this.writing = this.writing.then(async () => {
      clearTimeout(this.timer);
      this.timer = undefined;
      if (this.database.isAvailable) await this.write();
      else this.schedule();
    }));
  }
}
