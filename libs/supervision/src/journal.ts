import { EventEmitter } from 'node:events';
import { Injectable } from '@nestjs/common';
import { Logger } from '@toolway/environment';
import type { LogLine } from './instance-log.ts';
import type { Instance } from './instance.ts';
import { isFailing, type State } from './states.ts';

type Level = 'debug' | 'info' | 'warn';

/** Tells what happens to instances, in their own logs and in the hub's. */
@Injectable()
export class Journal {
  readonly events = new EventEmitter<{ line: [serverId: string, instanceId: string, line: LogLine] }>();
  private readonly told = new WeakMap<Instance, string>();

  constructor(private readonly logger: Logger) {}

  noteOutput(instance: Instance, line: string): void {
    this.add(instance, 'server', line);
    this.logger.debug({ ...namesOf(instance), line }, 'Server output');
  }

  noteChange(instance: Instance, from: State): void {
    const { state, run, failures } = instance;
    // It was never anything else.
    if (from === 'stopped' && (state === 'idle' || state === 'disabled')) return;
    const pid = state === 'ready' ? run?.upstream?.pid : undefined;
    const failure = isFailing(state) ? failures.last?.failure : undefined;
    const [level, message] = this.headlineOf(instance);
    const detail = failure ? `: ${failure.reason} ${failure.remedy}` : pid ? `, as process ${pid}.` : '.';
    this.add(instance, 'hub', message + detail);
    this.logger[level]({ ...namesOf(instance), state, pid, code: failure?.code, cause: failure?.message }, message);
  }

  private headlineOf(instance: Instance): [Level, string] {
    const { state, run, failures } = instance;
    if (isFailing(state)) {
      // A server that fails for ever in the same way would fill the log. Times and pids in its output make no new way.
      const gist = `${state} ${failures.last?.failure.message.replace(/\d+/g, '') ?? ''}`;
      const level = this.told.get(instance) === gist ? 'debug' : 'warn';
      this.told.set(instance, gist);
      return [level, state === 'failed' ? 'Server keeps failing' : 'Server is down'];
    }
    if (state === 'ready') {
      if (failures.count === 0) this.told.delete(instance);
      return [failures.isLoop ? 'debug' : 'info', 'Server is ready'];
    }
    if (state === 'unhealthy') return ['warn', 'Server does not answer'];
    if (state === 'starting' && run?.phase === 'downloading') return ['info', 'Server may be downloading its package'];
    return [state === 'idle' ? 'info' : 'debug', `Server is ${state}`];
  }

  private add({ log, client, plan }: Instance, source: LogLine['source'], text: string): void {
    this.events.emit('line', plan.server.id, plan.id, log.add(source, client, text));
  }
}

const namesOf = ({ plan: { server, id }, client }: Instance): object => ({
  server: server.name,
  instance: server.instances.length > 0 ? id : undefined,
  client,
});
