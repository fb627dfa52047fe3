// Needs Prometheus on PATH, which `.ci/programs deploy` installs.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { request } from 'undici';
import { apiAt, PASSWORD } from '../support/api.ts';
import { startCollector } from '../support/collector.ts';
import { stopCommands, toolway } from '../support/command.ts';
import { prepareStorage } from '../support/database.ts';
import { bearer, fixture } from '../support/hub.ts';
import { freePort, serve } from '../support/loopback.ts';
import { METRICS_TOKEN, scrape, SCRAPED } from '../support/metrics.ts';
import { ALERTS, ALERTS_FILE, PANEL_QUERIES, VARIABLE_QUERIES } from '../support/monitoring.ts';
import { until } from '../support/upstreams.ts';
import { post, STATELESS, toolCall } from '../support/wire.ts';

const VARIABLES = { $job: 'toolway', $instance: '.*', $server: '.*', $__rate_interval: '1m' };

const cleanUps = [];
let hub;
let collector;
let prometheus;
let address;
let traffic;
let areFakesUp = true;

async function ask(path: string, query = {}) {
  const answer = await (await request(`${prometheus}/api/v1/${path}`, { query })).body.json();
  if (answer.status !== 'success') throw new Error(`${JSON.stringify(query)}: ${answer.error}`);
  return answer.data;
}

/** Asks until the answer is the expected one, since Prometheus needs a few scrapes. */
async function eventually(read, expected) {
  const isThere = async () => JSON.stringify(await read()) === JSON.stringify(expected) || sleep(500, false);
  await until(isThere, 90_000).catch(() => undefined);
  expect(await read()).toEqual(expected);
}

/** A replica that exposes the series of a real one, with the values that `change` gives them. */
async function fakeReplica(change) {
  const { samples } = await scrape(address);
  let scrapes = 0;
  const fake = await serve((_, response) => {
    if (!areFakesUp || !change) return void response.writeHead(500).end();
    const growing = ++scrapes * 1000;
    const lines = samples.map(({ name, labels, value }) => {
      const pairs = Object.entries(labels).map(([label, text]) => `${label}=${JSON.stringify(text)}`);
      return `${name}{${pairs.join()}} ${change(growing, labels)[name] ?? value}\n`;
    });
    response.writeHead(200, { 'content-type': 'text/plain; version=0.0.4' }).end(lines.join(''));
  });
  cleanUps.push(fake.close);
  return new URL(fake.url).host;
}

const everyFault = (growing, { server }) => ({
  toolway_event_loop_busy_seconds_total: growing,
  toolway_http_errors_total: growing,
  toolway_log_lines_total: growing,
  toolway_spans_total: growing,
  toolway_database_up: 0,
  toolway_call_log_buffered_rows: 1e9,
  toolway_call_log_dropped_rows_total: growing,
  toolway_config_revision: 0,
  toolway_config_file_problems: 1,
  toolway_index_state: 1,
  toolway_server_up: 0,
  toolway_instance_down: 1,
  toolway_instance_restarts_total: growing,
  toolway_calls_total: server === 'a' ? growing : 0,
});

async function startBuiltHub(dataDir: string, variables) {
  await writeFile(join(dataDir, 'mcp_settings.json'), JSON.stringify({ mcpServers: { a: fixture(), b: fixture() } }));
  const traced = { OTEL_EXPORTER_OTLP_ENDPOINT: collector.url, OTEL_EXPORTER_OTLP_PROTOCOL: 'http/json' };
  hub = toolway(['start', '--data-dir', dataDir], {
    cwd: dataDir,
    variables: { ...variables, ...SCRAPED, ...traced, OTEL_SERVICE_NAME: 'gateway', ADMIN_PASSWORD: PASSWORD },
  });
  address = await hub.printed(/(http:\/\/127\.0\.0\.1:\d+)/);
  const { token } = await apiAt(address).post('auth/login', { username: 'admin', password: PASSWORD });
  const { token: key } = await apiAt(address, token).post('keys', { name: 'all', grant: { all: true } });
  const headers = { ...bearer(key), ...STATELESS };
  traffic = async () => {
    for (const name of ['a-echo', 'b-echo']) await post(`${address}/mcp`, toolCall(name), headers);
    await post(`${address}/mcp/$smart`, toolCall('search_tools', { query: 'echo' }), headers);
    await post(`${address}/mcp`, toolCall('a-echo'), bearer('wrong'));
  };
  await traffic();
}

async function startPrometheus(folder: string, jobs: Record<string, string[]>) {
  const config = {
    global: { scrape_interval: '1s', evaluation_interval: '1s' },
    rule_files: [ALERTS_FILE],
    scrape_configs: Object.entries(jobs).map(([job_name, targets]) => ({
      job_name,
      authorization: { credentials: METRICS_TOKEN },
      static_configs: [{ targets }],
    })),
  };
  await writeFile(join(folder, 'prometheus.yml'), JSON.stringify(config));
  const host = `127.0.0.1:${await freePort()}`;
  const flags = ['--config.file=prometheus.yml', '--storage.tsdb.path=series', `--web.listen-address=${host}`];
  const child = spawn('prometheus', flags, { cwd: folder, stdio: ['ignore', 'ignore', 'pipe'] });
  await once(child, 'spawn');
  const exited = once(child, 'exit');
  cleanUps.push(() => (child.kill(), exited));
  let log = '';
  child.stderr.on('data', (text) => (log += text));
  await until(() => log.includes('Server is ready') || child.exitCode !== null, 90_000);
  if (child.exitCode !== null) throw new Error(log);
  prometheus = `http://${host}`;
}

beforeAll(async () => {
  const storage = await prepareStorage();
  collector = await startCollector();
  cleanUps.push(() => storage.dispose(), collector.close, stopCommands);
  await startBuiltHub(storage.dataDir, storage.variables);
  const faulty = [
    await fakeReplica(everyFault),
    await fakeReplica((_, { server }) => ({ toolway_server_up: server === 'a' ? 0 : 1 })),
    await fakeReplica(undefined),
  ];
  await startPrometheus(storage.dataDir, { toolway: [new URL(address).host], 'faulty-toolway': faulty });
});
afterAll(async () => {
  for (const cleanUp of cleanUps.reverse()) await cleanUp();
});

test('every query of the dashboard finds a number in what a real hub exposes', async () => {
  async function unanswered() {
    await traffic();
    const queries = [];
    for (const query of [...PANEL_QUERIES, ...VARIABLE_QUERIES]) {
      const { result } = await ask('query', { query: query.replace(/\$\w+/g, (name) => VARIABLES[name]) });
      if (!result.some(({ value }) => Number.isFinite(Number(value[1])))) queries.push(query);
    }
    return queries;
  }
  await eventually(unanswered, []);
});

test('the built hub exports spans under the name that it is given', async () => {
  await until(() => collector.spans.some(({ name }) => name === 'tools/call a-echo'));
  expect(collector.spans[0].resource['service.name']).toBe('gateway');
});

test('each alert is raised by its fault, and none by a hub that is well', async () => {
  const raised = async (job?: string) => {
    const alerts = (await ask('alerts')).alerts.filter(({ labels }) => labels.job === job);
    expect(JSON.stringify(alerts)).not.toMatch(/error expanding/);
    return [...new Set(alerts.map(({ labels }) => labels.alertname))].sort();
  };
  const names = ALERTS.map(({ alert }) => alert).filter((name) => name !== 'ToolwayAbsent');
  await eventually(() => raised('faulty-toolway'), names.sort());
  await eventually(async () => [...(await raised('toolway')), ...(await raised())], []);

  areFakesUp = false;
  await hub.stop();
  await eventually(raised, ['ToolwayAbsent']);
});
