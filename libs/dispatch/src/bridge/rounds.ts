import { setTimeout as sleep } from 'node:timers/promises';
import {
  CancelSignal,
  isJsonObject,
  membersOf,
  objectOf,
  parseJson,
  RpcCode,
  RpcError,
  timeoutMessage,
  withMembers,
  type JsonText,
  type Reply,
} from '@toolway/protocol';
import type { View } from '@toolway/view';
import type { Context } from '../context.ts';
import { needsInput, type Exchange } from './exchange.ts';
import { checkQuestions, checkStillOffered } from './permitted.ts';

const MAX_ROUNDS = 16;
const MAX_QUESTIONS = 32;
/** Before the retry of a server that asks nothing, and so wants only time. */
const PAUSE_MS = 250;

/** A legacy client before a modern server: each `input_required` becomes questions to the client, and a retry. */
export async function runRounds(exchange: Exchange, viewNow: () => View): Promise<Reply> {
  const { context, method, options } = exchange;
  if (options.maxTotalMs === undefined) return rounds(exchange, viewNow);
  const timeUp = timeoutMessage(method, options, 'total');
  const timer = setTimeout(() => context.signal.cancel(timeUp), options.maxTotalMs);
  try {
    return await rounds(exchange, viewNow);
  } catch (error) {
    throw context.signal.reason === timeUp ? new RpcError(RpcCode.TimedOut, timeUp) : error;
  } finally {
    clearTimeout(timer);
  }
}

async function rounds(exchange: Exchange, viewNow: () => View): Promise<Reply> {
  const { context, route, upstream, method, params, options } = exchange;
  for (let round = 0, sent = params; round < MAX_ROUNDS; round++) {
    const reply = await upstream.request(method, sent, options);
    if (!needsInput(reply)) return reply;
    checkQuestions(exchange, reply);
    const members = membersOf(reply.text);
    const questions = isJsonObject(reply.value.inputRequests) ? members.get('inputRequests') : undefined;
    if (!questions) await sleep(PAUSE_MS);
    const inputResponses = questions && (await answersTo(membersOf(questions), context));
    checkStillOffered(exchange, viewNow());
    sent = withMembers(params, { inputResponses, requestState: members.get('requestState') });
  }
  throw new RpcError(RpcCode.InternalError, `The server "${route.server.name}" asked for input ${MAX_ROUNDS} times.`);
}

async function answersTo(questions: Map<string, JsonText>, context: Context): Promise<JsonText> {
  if (questions.size > MAX_QUESTIONS) {
    throw new RpcError(RpcCode.InternalError, `The server asked more than ${MAX_QUESTIONS} questions at once.`);
  }
  const answers: [string, JsonText][] = [];
  for (const [key, text] of questions) {
    const question = parseJson(text);
    if (!isJsonObject(question) || typeof question.method !== 'string') {
      throw new RpcError(RpcCode.InternalError, 'The server asked for input with a request that has no method.');
    }
    const params = isJsonObject(question.params) ? membersOf(text).get('params') : undefined;
    const answer = await ask(context, question.method, params ?? '{}');
    if (answer.kind === 'error') {
      const cause = typeof answer.value.message === 'string' ? answer.value.message : answer.text;
      throw new RpcError(
        RpcCode.Unanswered,
        `The server needs an answer to ${question.method}, and got none: ${cause}`,
      );
    }
    answers.push([key, answer.text]);
  }
  return objectOf(answers);
}

/** A cancellation of the call withdraws its question. */
async function ask(context: Context, method: string, params: JsonText): Promise<Reply> {
  const { signal } = context;
  const withdrawal = new CancelSignal();
  signal.onCancel = (reason) => withdrawal.cancel(reason);
  if (signal.reason !== undefined) withdrawal.cancel(signal.reason);
  const answer = await context.ask(method, params, withdrawal);
  if (withdrawal.reason !== undefined) throw new RpcError(RpcCode.Cancelled, withdrawal.reason);
  return answer;
}
