import { stat } from 'node:fs/promises';
import { isDeepStrictEqual } from 'node:util';
import { Injectable } from '@nestjs/common';
import { describeError, Environment, Logger } from '@toolway/environment';
import { ConfigFilesService, type ApplyResult } from './config-files.service.ts';
import { lastStart, rememberAddress } from './file-address.ts';
import { locateConfigFile, type ConfigLocation } from './locate-config-file.ts';
import { readConfigFile, type ConfigFile } from './read-config-file.ts';

const POLL_MS = 250;
const RETRY_MS = 5000;
const NEEDS_RESTART = 'A new host, port or smartRouting.dbUrl takes effect at the next start.';

/** `stat` follows links, so a swapped one changes the stamp as a write or a rename does. */
const stampOf = (path: string): Promise<string> =>
  stat(path).then(
    ({ ino, size, mtimeMs, ctimeMs }) => [path, ino, size, mtimeMs, ctimeMs].join(),
    (error: unknown) => describeError(error),
  );

const versionOf = (file: ConfigFile | undefined): string | undefined => file?.content?.fingerprint ?? file?.error;

function readOnlyAtStart(file: ConfigFile | undefined): unknown {
  const { address = {}, databaseUrl = '' } = file?.content?.declarations ?? {};
  return [address.host, address.port, databaseUrl];
}

/**
 * Keeps the hub in step with its config file. It polls, since events of the file system do not cross every bind mount
 * or network drive, and a watch stays with the old file when a link on its path is swapped.
 */
@Injectable()
export class ConfigWatcher {
  /** How the version that is in the file now has fared. Nothing while there is no file. */
  result: ApplyResult | undefined;
  private location: ConfigLocation | undefined;
  private atStart: unknown;
  private version: string | undefined;
  /** Of the last version that could be read. */
  private fingerprint: string | undefined;
  private stamps: { seen?: string; read?: string } = {};
  private turn: Promise<unknown> = Promise.resolve();
  private timer: NodeJS.Timeout | undefined;
  private isStopped = false;

  constructor(
    private readonly files: ConfigFilesService,
    private readonly environment: Environment,
    private readonly logger: Logger,
  ) {}

  /** Applies the file as start-up has read it. */
  async load(file: ConfigFile | undefined): Promise<ApplyResult | undefined> {
    this.atStart = readOnlyAtStart(file);
    this.location = file && { path: file.path, named: file.named };
    if (file) return this.apply(file);
    if (!(await lastStart(this.environment))) await rememberAddress({ path: '', address: {} }, this.environment);
    return undefined;
  }

  start(delayMs = POLL_MS): void {
    if (!this.isStopped) this.timer = setTimeout(() => void this.poll(), delayMs).unref();
  }

  async stop(): Promise<void> {
    this.isStopped = true;
    clearTimeout(this.timer);
    await this.turn;
  }

  /** Reads the file now, and applies it if it is a new version. */
  reload(): Promise<ApplyResult | undefined> {
    const reloading = this.turn.then(async () => {
      if (!this.location || this.isStopped) return this.result;
      const file = await readConfigFile(this.location, this.environment);
      if (versionOf(file) !== this.version) this.report(await this.apply(file));
      return this.result;
    });
    this.turn = reloading.catch(() => undefined);
    return reloading;
  }

  private async poll(): Promise<void> {
    try {
      this.location ??= await locateConfigFile(this.environment);
      const { seen, read } = this.stamps;
      const stamp = this.location && (await stampOf(this.location.path));
      this.stamps.seen = stamp;
      // A file that has changed since the last look may be half written.
      if (stamp === seen && stamp !== read) {
        await this.reload();
        this.stamps.read = stamp;
      }
      this.start();
    } catch (error) {
      const { path = '' } = this.location ?? {};
      const problem = `${path} has not been applied yet, and will be tried again: ${describeError(error)}`;
      if (problem !== this.result?.problems[0]) this.report({ path, applied: false, problems: [problem], notes: [] });
      this.version = undefined;
      this.start(RETRY_MS);
    }
  }

  private async apply(file: ConfigFile): Promise<ApplyResult> {
    const { path, content } = file;
    const result = await this.files.apply(file, this.fingerprint);
    if (result.applied && content) {
      await rememberAddress({ path, address: content.declarations.address }, this.environment);
      if (!isDeepStrictEqual(readOnlyAtStart(file), this.atStart)) result.notes.push(NEEDS_RESTART);
    }
    this.version = versionOf(file);
    this.fingerprint = content?.fingerprint ?? this.fingerprint;
    return (this.result = result);
  }

  private report(result: ApplyResult): void {
    const { applied, ...facts } = (this.result = result);
    if (!applied) this.logger.warn(facts, 'Config file not applied');
    else this.logger[facts.problems.length > 0 ? 'warn' : 'info'](facts, 'Config file applied');
  }
}
