import { computed, inject } from '@angular/core';
import { listServers, type Group, type Server } from '../../api';
import { Live } from '../../core/live';
import { allPages, load } from '../../core/load';
import type { ServerState } from '../../kit/server-state';

export const serversOf = ({ members, ruledServers }: Group): string[] =>
  [...members, ...ruledServers].map(({ server }) => server);

/** Gives those of a group's servers that take no calls now. Needs an injection context. */
export function unreadyServers(): (group: Group) => Server[] {
  const { status } = inject(Live);
  // Only the states that some server is in are read, so a sound hub is asked nothing.
  const states = computed(
    () =>
      Object.entries(status()?.servers ?? {})
        .filter(([state, count]) => count > 0 && state !== 'ready' && state !== 'idle')
        .map(([state]) => state as ServerState),
    { equal: (a, b) => a.join() === b.join() },
  );
  const unready = load(
    async (signal) => {
      const lists = states().map((state) => allPages((page) => listServers({ query: { ...page, state }, signal })));
      return new Map((await Promise.all(lists)).flat().map((server) => [server.name, server]));
    },
    'change',
    'server',
  );
  return (group) => serversOf(group).flatMap((name) => unready.value()?.get(name) ?? []);
}
