import { readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { parse } from 'yaml';

const pathOf = (name: string) => fileURLToPath(new URL(`../../deploy/grafana/${name}`, import.meta.url));

export const ALERTS_FILE = pathOf('alerts.yml');
export const ALERTS = parse(readFileSync(ALERTS_FILE, 'utf8')).groups.flatMap(({ rules }) => rules);

const dashboard = JSON.parse(readFileSync(pathOf('dashboard.json'), 'utf8'));

export const PANEL_QUERIES: string[] = dashboard.panels.flatMap(({ targets = [] }) => targets.map(({ expr }) => expr));

/** The series from which the dashboard's variables take their values. */
export const VARIABLE_QUERIES: string[] = dashboard.templating.list.flatMap(
  ({ query }) => /^label_values\((.*), \w+\)$/.exec(query)?.[1] ?? [],
);

/** What is left of a query without its labels, ranges, functions, operators and numbers. */
export const metricsIn = (query: string): string[] =>
  query
    .replace(/\{.*?\}|\[.*?\]|\b(by|on) \(.*?\)/g, ' ')
    .replace(/\b(sum|min|max|and)\b|\w+\(/g, ' ')
    .match(/\b[a-z]\w*/gi) ?? [];
