import type { HubStatus, ShownServer } from '@toolway/admin-api';
import { failureOf } from '../commands/server-views.ts';
import type { HubClient } from '../hub/hub-client.ts';
import { counted } from '../output/words.ts';
import { failure, ok, serverFailure, warning, type Finding } from './finding.ts';

const ANSWER_MS = 30_000;

export const MODEL_REMEDY =
  'Check the provider under smartRouting, or HF_ENDPOINT and TOOLWAY_EMBEDDING_MODEL for a local model. TOOLWAY_EMBEDDINGS=off searches by words alone.';

function checkDatabase({ database, databaseAvailable }: HubStatus): Finding {
  if (databaseAvailable) return ok('Database', database === 'embedded' ? 'embedded PostgreSQL' : 'PostgreSQL server');
  const remedy = 'See `toolway logs --level warn`, and check that the database runs.';
  return failure('Database', 'The database does not answer.', remedy);
}

function checkModel({ state, model, detail, indexed, total }: HubStatus['index']): Finding {
  if (state === 'off') return ok('Model', 'embeddings are off, so search goes by words');
  if (state === 'ready') return ok('Model', `${model}, with ${counted(total, 'text')} indexed`);
  if (state === 'failing') return failure('Model', `${model}: ${detail}`, MODEL_REMEDY);
  return warning('Model', `${model}: ${detail} (${indexed} of ${total})`, 'Wait. Until then, search goes by words.');
}

function checkServer(server: ShownServer): Finding {
  const { name, status } = server;
  const check = `Server ${name}`;
  const quoted = /^[\w.-]+$/.test(name) ? name : JSON.stringify(name);
  const failed = failureOf(server);
  if (failed) return serverFailure(check, failed);
  switch (status.state) {
    case 'ready':
    case 'idle':
      if (status.problems.length === 0) return ok(check, `${status.state}, ${counted(status.counts.tools, 'tool')}`);
      return warning(check, status.problems.join('\n'), `See \`toolway servers tools ${quoted}\`.`);
    case 'disabled':
      return ok(check, 'disabled');
    case 'stopped':
      return warning(check, 'It has been stopped.', `Run \`toolway servers start ${quoted}\`.`);
    case 'starting':
    case 'stopping':
      return warning(check, `It is ${status.state}.`, `Wait, or follow it with \`toolway logs -f ${quoted}\`.`);
    default:
      return failure(check, `Its state is ${status.state}.`, `See \`toolway logs ${quoted}\`, then restart it.`);
  }
}

/** What the hub knows of itself. */
export async function checkRunningHub(hub: HubClient): Promise<Finding[]> {
  const status = await hub.call<HubStatus>('GET', 'status', { patienceMs: ANSWER_MS });
  return [
    ok('Port', `the hub (${status.version}) runs at ${hub.url}`),
    checkDatabase(status),
    checkModel(status.index),
    ...(await hub.list<ShownServer>('servers')).map(checkServer),
  ];
}
