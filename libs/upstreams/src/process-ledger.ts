import { randomUUID } from 'node:crypto';
import { mkdirSync, readdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Injectable } from '@nestjs/common';
import { describeError, Environment, Logger } from '@toolway/environment';
import { z } from 'zod';
import { markedAmong } from './process-marks.ts';
import { identityOf, readProcessTable, type ProcessTable } from './process-table.ts';
import { ProcessTree } from './process-tree.ts';

const ORPHAN_GRACE_MS = 1000;
const PAGE_NAME = /^([\da-f-]{36})\.json$/;

const pageSchema = z.object({ boot: z.string(), hub: z.string(), members: z.array(z.string()) });

/** Linux counts a start time from the boot, so an identity holds for one boot only. */
const bootId = (): string =>
  process.platform === 'linux' ? readFileSync('/proc/sys/kernel/random/boot_id', 'utf8').trim() : '';

/**
 * Notes on disk which processes this hub has, so that the next one can end them if this one is killed. Each run has a
 * page of its own, since replicas may share a data directory.
 */
@Injectable()
export class ProcessLedger {
  /** The mark of each of this run's processes begins with it. */
  readonly run = randomUUID();
  private readonly folder: string;
  private heading: { boot: string; hub: string } | undefined;
  private written: string | undefined;

  constructor(
    environment: Environment,
    private readonly logger: Logger,
  ) {
    this.folder = join(environment.dataDir, 'processes');
  }

  /** Ends what killed hubs have left, and from then on takes notes. */
  async open(): Promise<void> {
    try {
      const table = await readProcessTable();
      const hub = table.byPid.get(process.pid);
      this.heading = hub && { boot: bootId(), hub: identityOf(hub) };
      mkdirSync(this.folder, { recursive: true, mode: 0o700 });
      const runs = readdirSync(this.folder).flatMap((name) => PAGE_NAME.exec(name)?.[1] ?? []);
      await Promise.all(runs.map((run) => this.settle(run, table)));
    } catch (error) {
      this.logger.warn({ cause: describeError(error) }, 'Cannot end the processes that an earlier hub may have left');
    }
  }

  /** `undefined` when the hub has no process. */
  note(members: readonly string[] | undefined): void {
    const text = members && JSON.stringify({ ...this.heading, members });
    if (!this.heading || text === this.written) return;
    this.written = text;
    const path = this.pathOf(this.run);
    try {
      if (text === undefined) rmSync(path, { force: true });
      else {
        writeFileSync(`${path}.new`, text);
        renameSync(`${path}.new`, path);
      }
    } catch (error) {
      this.logger.warn({ cause: describeError(error) }, "Cannot note the servers' processes");
    }
  }

  private async settle(run: string, table: ProcessTable): Promise<void> {
    const page = this.read(run);
    if (page && page.boot === this.heading?.boot) {
      if (table.find(page.hub)) return;
      const marked = await markedAmong(table.byPid.values());
      const own = marked.flatMap(([entry, mark]) => (mark.startsWith(run) ? identityOf(entry) : []));
      const orphans = new ProcessTree(() => Promise.resolve([]), [...page.members, ...own]);
      const { length } = await orphans.membersIn(table);
      if (length > 0) this.logger.warn({ processes: length }, 'Ending the processes that a killed hub has left');
      await orphans.end(ORPHAN_GRACE_MS);
    }
    rmSync(this.pathOf(run), { force: true });
  }

  /** A power cut can leave a page empty, and leaves no process. */
  private read(run: string): z.output<typeof pageSchema> | undefined {
    try {
      return pageSchema.parse(JSON.parse(readFileSync(this.pathOf(run), 'utf8')));
    } catch {
      return undefined;
    }
  }

  private pathOf(run: string): string {
    return join(this.folder, `${run}.json`);
  }
}
