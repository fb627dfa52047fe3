// The flags and words for what keys, users and teams may reach, and how often.
import type { ShownKey } from '@toolway/admin-api';
import { Option, type Command } from 'commander';
import { repeated, wholeNumber } from '../input/values.ts';

type Grant = ShownKey['grant'];

export interface GrantOptions {
  all?: true;
  nothing?: true;
  group?: string[];
  server?: string[];
}

export interface LimitOptions {
  callsPerMinute?: number;
  callsPerDay?: number;
}

export const addGrantOptions = (command: Command): Command =>
  command
    .addOption(new Option('--all', 'grant every server').conflicts(['group', 'server', 'nothing']))
    .option('--group <group>', 'grant what this group selects (repeatable)', repeated)
    .option('--server <server>', 'grant this server (repeatable)', repeated)
    .addOption(new Option('--nothing', 'grant nothing').conflicts(['group', 'server']));

/** The flags state a whole grant, which replaces an earlier one. */
export const grantIn = ({ all, nothing, group, server }: GrantOptions): Grant | undefined =>
  (all ?? nothing ?? group ?? server) ? { all: all === true, groups: group ?? [], servers: server ?? [] } : undefined;

export function grantText({ all, groups, servers }: Grant): string {
  const named = [...groups.map((name) => `group ${name}`), ...servers.map((name) => `server ${name}`)];
  return all ? 'everything' : named.join(', ') || 'nothing';
}

export const addLimitOptions = (command: Command): Command =>
  command
    .option('--calls-per-minute <count>', 'a rate limit; 0 for none', wholeNumber(0, 1e9))
    .option('--calls-per-day <count>', 'a quota; 0 for none', wholeNumber(0, 1e9));

/** `none` is what stands for no limit: null in a patch, and nothing in a new item. */
export const limitsIn = ({ callsPerMinute, callsPerDay }: LimitOptions, none?: null) => ({
  callsPerMinute: callsPerMinute === 0 ? none : callsPerMinute,
  callsPerDay: callsPerDay === 0 ? none : callsPerDay,
});

export const limitsText = ({ callsPerMinute, callsPerDay }: LimitOptions): string =>
  [callsPerMinute && `${callsPerMinute} calls a minute`, callsPerDay && `${callsPerDay} calls a day`]
    .filter(Boolean)
    .join(', ');
