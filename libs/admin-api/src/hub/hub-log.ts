import { Injectable } from '@nestjs/common';
import { Logger, type TailLine } from '@toolway/environment';
import { Errands, type Errand } from '@toolway/replicas';
import { pageOf, type Page } from '@toolway/rest';
import { LEVELS, type HubLogLine, type HubLogQuery } from './hub.schema.ts';

type Level = HubLogLine['level'];

interface Logged {
  readonly time: string;
  readonly level: Level;
  readonly replica: string;
  readonly msg?: string;
}

export function hubLogLineOf({ serial, json }: TailLine): HubLogLine {
  const { time, level, replica, msg = '', ...fields } = JSON.parse(json) as Logged;
  return { replica, serial, at: time, level, message: msg, fields };
}

/** The latest lines of every replica's own log. */
@Injectable()
export class HubLog {
  private readonly elsewhere: Errand<Level, HubLogLine[]>;

  constructor(
    private readonly logger: Logger,
    errands: Errands,
  ) {
    this.elsewhere = errands.define('hub.log', (level: Level) => this.here(level));
  }

  async page({ level, replica, ...query }: HubLogQuery): Promise<Page<HubLogLine>> {
    const others = (await this.elsewhere.gather(level)).flatMap(({ result }) => result);
    const lines = [...this.here(level), ...others].filter((line) => (replica ?? line.replica) === line.replica);
    return pageOf(lines, query, {
      orders: { at: ({ at }) => Date.parse(at) },
      idOf: (line) => `${String(line.serial).padStart(16, '0')} ${line.replica}`,
      textOf: ({ message, fields }) => `${message} ${JSON.stringify(fields)}`,
      show: (line) => line,
    });
  }

  private here(level: Level): HubLogLine[] {
    return this.logger.tail.lines
      .map(hubLogLineOf)
      .filter((line) => LEVELS.indexOf(line.level) >= LEVELS.indexOf(level));
  }
}
