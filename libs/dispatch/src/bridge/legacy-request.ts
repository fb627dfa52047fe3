import { needsTask } from '@toolway/catalog';
import { isJsonObject, membersOf, toJsonText, withMembers, type Reply, type RequestOptions } from '@toolway/protocol';
import type { Exchange } from './exchange.ts';

const RELATED_TASK = 'io.modelcontextprotocol/related-task';
const CANCEL_TIMEOUT_MS = 5000;

/** Sends a call to a legacy server. One that the server runs only as a task is still a plain call to its client. */
export function legacyRequest(exchange: Exchange, options: RequestOptions): Promise<Reply> {
  const { upstream, route, method, params } = exchange;
  const isTask = method === 'tools/call' && route.item && needsTask(route.item);
  return isTask ? runAsTask(exchange, options) : upstream.request(method, params, options);
}

async function runAsTask({ upstream, method, params }: Exchange, options: RequestOptions): Promise<Reply> {
  const began = performance.now() - (options.waitedMs ?? 0);
  const created = await upstream.request(method, withMembers(params, { task: '{}' }), options);
  const { task } = created.value;
  if (created.kind === 'error' || !isJsonObject(task)) return created;

  const named = toJsonText({ taskId: task.taskId });
  const { progress, ...rest } = options;
  try {
    // It answers when the task has ended, and carries the task's questions meanwhile.
    return untied(await upstream.request('tasks/result', named, { ...rest, waitedMs: performance.now() - began }));
  } catch (error) {
    upstream.request('tasks/cancel', named, { timeoutMs: CANCEL_TIMEOUT_MS }).catch(() => undefined);
    throw error;
  }
}

/** The client knows of no task. */
function untied(reply: Reply): Reply {
  if (reply.kind === 'error' || !isJsonObject(reply.value._meta)) return reply;
  const _meta = withMembers(membersOf(reply.text).get('_meta') ?? '{}', { [RELATED_TASK]: undefined });
  return { ...reply, text: withMembers(reply.text, { _meta }) };
}
