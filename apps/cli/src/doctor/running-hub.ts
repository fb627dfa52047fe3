import type { HubStatus, ServerSignIn, ShownServer } from '@toolway/admin-api';
import { signInOf } from '../commands/server-sign-in.ts';
import { failureOf, perUserText } from '../commands/server-views.ts';
import type { HubClient } from '../hub/hub-client.ts';
import { countWaiting } from '../hub/waiting-versions.ts';
import { counted } from '../output/words.ts';
import { failure, ok, serverFailure, warning, type Finding } from './finding.ts';
import { checkIdentity } from './identity.ts';

const ANSWER_MS = 30_000;

export const MODEL_REMEDY =
  'Check the provider under smartRouting, or HF_ENDPOINT and TOOLWAY_EMBEDDING_MODEL for a local model. TOOLWAY_EMBEDDINGS=off searches by words alone.';

function checkDatabase({ database, isDatabaseAvailable }: HubStatus): Finding {
  if (isDatabaseAvailable) return ok('Database', database === 'embedded' ? 'embedded PostgreSQL' : 'PostgreSQL server');
  const remedy = 'See `toolway logs --level warn`, and check that the database runs.';
  return failure('Database', 'The database does not answer.', remedy);
}

function checkModel({ state, model, detail, indexed, total }: HubStatus['index']): Finding {
  if (state === 'off') return ok('Model', 'embeddings are off, so search goes by words');
  if (state === 'ready') return ok('Model', `${model}, with ${counted(total, 'text')} indexed`);
  if (state === 'failing') return failure('Model', `${model}: ${detail}`, MODEL_REMEDY);
  return warning('Model', `${model}: ${detail} (${indexed} of ${total})`, 'Wait. Until then, search goes by words.');
}

function offerText({ connection, status: { counts, held } }: ShownServer): string {
  const offers =
    connection.type === 'library'
      ? [counted(counts.prompts, 'prompt'), counted(counts.resources, 'resource')]
      : [counted(counts.tools, 'tool')];
  return [...offers, ...(held > 0 ? [`${held} kept from clients`] : [])].join(', ');
}

function checkServer(server: ShownServer, signIn: ServerSignIn | undefined, waiting: number): Finding {
  const { name, perUser, review, status } = server;
  const check = `Server ${name}`;
  const quoted = /^[\w.-]+$/.test(name) ? name : JSON.stringify(name);
  const failed = failureOf(server);
  const connecting = `Run \`toolway servers connect ${quoted}\`.`;
  if (failed) return serverFailure(check, failed.code === 'needs_sign_in' ? { ...failed, remedy: connecting } : failed);
  switch (status.state) {
    case 'ready':
    case 'idle':
      if (signIn?.isSignedIn && signIn.wantedScopes.length > 0)
        return warning(check, `It has asked for more scope: ${signIn.wantedScopes.join(' ')}.`, connecting);
      if (waiting > 0) {
        const detail = `It has ${counted(waiting, 'definition')} waiting for review, ${review === 'hold' ? 'kept from' : 'and reaching'} clients.`;
        return warning(check, [detail, ...status.problems].join('\n'), `See \`toolway review show ${quoted}\`.`);
      }
      if (status.problems.length > 0)
        return warning(check, status.problems.join('\n'), `See \`toolway servers tools ${quoted}\`.`);
      if (perUser) return ok(check, `each user brings ${perUserText(perUser)}`);
      return ok(check, `${status.state}, ${offerText(server)}${signIn?.isSignedIn ? ', signed in' : ''}`);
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
  const servers: Finding[] = [];
  for (const server of await hub.list<ShownServer>('servers')) {
    const [signIn, waiting] = status.isDatabaseAvailable
      ? [await signInOf(hub, server), await countWaiting(hub, server)]
      : [undefined, 0];
    servers.push(checkServer(server, signIn, waiting));
  }
  return [
    ok('Port', `the hub (${status.version}) runs at ${hub.url}`),
    checkDatabase(status),
    checkModel(status.index),
    ...(await checkIdentity(hub)),
    ...servers,
  ];
}
