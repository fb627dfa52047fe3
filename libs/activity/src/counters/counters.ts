import { Injectable } from '@nestjs/common';
import { ChangesService } from '@toolway/changes';
import { ServersService } from '@toolway/servers';
import { OUTCOMES, type Outcome } from '../call.entity.ts';
import type { Call } from '../call.ts';
import { Durations } from './durations.ts';

/** A client can send any method, so only these have counts of their own. */
const METHODS = [
  'initialize',
  'server/discover',
  'ping',
  'tools/list',
  'tools/call',
  'prompts/list',
  'prompts/get',
  'resources/list',
  'resources/templates/list',
  'resources/read',
  'resources/subscribe',
  'resources/unsubscribe',
  'completion/complete',
  'logging/setLevel',
];

class CallCounts {
  readonly outcomes = Object.fromEntries(OUTCOMES.map((outcome) => [outcome, 0])) as Record<Outcome, number>;
  /** Of the calls that reached an instance. A refusal takes no time, and would only hide how slow they are. */
  readonly durations = new Durations();
}

const noReplies = () => ({ result: 0, error: 0 });
const noSearches = () => ({ found: 0, empty: 0, durations: new Durations() });

/** What this process has done since it started, as plain numbers that a scrape reads. */
@Injectable()
export class Counters {
  readonly replies = new Map(METHODS.map((method) => [method, noReplies()]));
  readonly otherReplies = noReplies();
  readonly searches = { hybrid: noSearches(), lexical: noSearches() };
  private readonly calls = new Map<string | undefined, CallCounts>();

  constructor(changes: ChangesService, servers: ServersService) {
    changes.events.on('reloaded', () => {
      const ids = new Set(servers.current.map(({ id }) => id));
      for (const id of this.calls.keys()) if (id !== undefined && !ids.has(id)) this.calls.delete(id);
    });
  }

  /** With no id: the hub's own tools, and the calls that named nothing that their caller may use. */
  callsOf(serverId: string | undefined): CallCounts {
    let counts = this.calls.get(serverId);
    if (!counts) this.calls.set(serverId, (counts = new CallCounts()));
    return counts;
  }

  countCall({ server, outcome, instanceId, durationMs }: Call): void {
    const counts = this.callsOf(server?.id);
    counts.outcomes[outcome]++;
    if (instanceId !== undefined) counts.durations.add(durationMs);
  }

  countReply(method: string, kind: 'result' | 'error'): void {
    (this.replies.get(method) ?? this.otherReplies)[kind]++;
  }

  countSearch(mode: 'hybrid' | 'lexical', hasHits: boolean, durationMs: number): void {
    this.searches[mode][hasHits ? 'found' : 'empty']++;
    this.searches[mode].durations.add(durationMs);
  }
}
