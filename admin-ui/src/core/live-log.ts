import { computed, signal, type Signal } from '@angular/core';
import type { StreamEventsData } from '../api';
import { followEvents } from './follow-events';
import { load, type Loaded } from './load';

export const LINES_KEPT = 1000;
const GATHER_MS = 150;

interface Numbered {
  at: string;
  serial: number;
  replica: string;
  instance?: string;
}

export interface LiveLog<Line> {
  source: Loaded<Line[]>;
  /** Oldest first. */
  lines: Signal<Line[]>;
}

export const lineId = ({ at, serial, replica, instance = '' }: Numbered): string =>
  `${at} ${serial} ${replica} ${instance}`;

/** A log's latest lines, and those that follow. Needs an injection context. */
export function liveLog<Line extends Numbered>(
  event: 'server-log' | 'hub-log',
  query: () => StreamEventsData['query'],
  readLatest: (signal: AbortSignal) => Promise<Line[]>,
): LiveLog<Line> {
  const source = load(readLatest);
  const arrived = signal<Line[]>([]);
  const gathered: Line[] = [];

  followEvents(query, {
    opened: () => {
      arrived.set([]);
      source.reload();
    },
    event: (name, line) => {
      if (name !== event || gathered.push(line as Line) > 1) return;
      setTimeout(() => arrived.update((lines) => lines.concat(gathered.splice(0)).slice(-LINES_KEPT)), GATHER_MS);
    },
  });

  const lines = computed(() => {
    const once = new Map([...(source.value() ?? []), ...arrived()].map((line) => [lineId(line), line]));
    return [...once.values()]
      .sort((a, b) => Date.parse(a.at) - Date.parse(b.at) || a.serial - b.serial)
      .slice(-LINES_KEPT);
  });
  return { source, lines };
}
