import {
  CancelSignal,
  errorOf,
  isJsonObject,
  membersOf,
  objectOf,
  refusalOf,
  RpcCode,
  RpcError,
  toJsonText,
  withMembers,
  type Caller,
  type JsonText,
  type Payload,
  type Reply,
} from '@toolway/protocol';
import type { Exchange, Place } from './exchange.ts';
import { legacyRequest } from './legacy-request.ts';

interface Question {
  readonly request: JsonText;
  answer(reply: Reply): void;
}

/**
 * A call to a legacy server, which stays open while its modern client comes and goes: each question ends one request of
 * the client with `input_required`, and the retry brings the answer.
 */
export class ParkedCall implements Caller {
  readonly client = this;
  readonly signal = new CancelSignal();
  readonly revision: Caller['revision'];
  readonly capabilities: Caller['capabilities'];
  readonly logLevel: Caller['logLevel'];
  readonly headers: Caller['headers'];
  readonly place: Place;
  private readonly reply: Promise<Reply>;
  private readonly questions = new Map<string, Question>();
  private refusal: RpcError | undefined;
  private asked = 0;
  private hasEnded = false;
  /** The client's request that is open now. */
  private leg: { exchange: Exchange; wake(): void } | undefined;

  constructor(exchange: Exchange) {
    const { context, upstream, instanceId, method, options } = exchange;
    this.place = { upstream, instanceId };
    this.revision = context.revision;
    // The spec allows no `input_required` in answer to a completion.
    this.capabilities = method === 'completion/complete' ? {} : context.capabilities;
    this.logLevel = context.logLevel;
    this.headers = context.headers;
    if (context.signal.reason !== undefined) this.signal.cancel(context.signal.reason);
    this.reply = legacyRequest(exchange, { ...options, caller: this });
    const end = (): void => {
      this.hasEnded = true;
      this.leg?.wake();
    };
    this.reply.then(end, end);
  }

  /** Runs until the server has replied, or else until it has questions, and then gives those as `inputRequests`. */
  async attend(exchange: Exchange): Promise<Reply | JsonText> {
    this.takeAnswers(exchange.given);
    exchange.context.signal.onCancel = (reason) => this.signal.cancel(reason);
    while (!this.hasEnded && this.questions.size === 0) {
      await new Promise<void>((wake) => (this.leg = { exchange, wake }));
    }
    this.leg = exchange.context.signal.onCancel = undefined;
    if (!this.hasEnded) return objectOf([...this.questions].map(([key, { request }]) => [key, request]));
    const reply = await this.reply;
    // A server that could not do without its question has failed for the reason that a modern one would give.
    if (!this.refusal || (reply.kind === 'result' && reply.value.isError !== true)) return reply;
    return errorOf(new RpcError(RpcCode.MissingCapability, this.refusal.message, this.refusal.data));
  }

  notify(method: string, params: JsonText): void {
    if (!this.leg) return;
    const { context, options } = this.leg.exchange;
    if (method !== 'notifications/progress') context.notify(method, params);
    else if (options.progress) context.notify(method, withMembers(params, { progressToken: options.progress.token }));
  }

  ask(method: string, params: JsonText, signal: CancelSignal): Promise<Reply> {
    const refusal = refusalOf(this.capabilities, method, params);
    if (refusal) return Promise.resolve(errorOf((this.refusal = refusal)));
    return new Promise((resolve) => {
      const key = `question-${++this.asked}`;
      const answer = (reply: Reply): void => {
        this.questions.delete(key);
        resolve(reply);
      };
      signal.onCancel = (reason) => answer(errorOf(new RpcError(RpcCode.Cancelled, reason)));
      const modern = withMembers(params, { elicitationId: undefined, task: undefined });
      this.questions.set(key, { request: `{"method":${toJsonText(method)},"params":${modern}}`, answer });
      this.leg?.wake();
    });
  }

  abandon(reason: string): void {
    for (const question of this.questions.values()) question.answer(errorOf(new RpcError(RpcCode.Unanswered, reason)));
    this.signal.cancel(reason);
  }

  /** A question that the retry leaves out is asked again, as the spec says. */
  private takeAnswers({ value: { inputResponses }, text }: Payload): void {
    if (this.questions.size === 0 || !isJsonObject(inputResponses)) return;
    for (const [key, answer] of membersOf(membersOf(text).get('inputResponses') ?? '{}')) {
      const value = inputResponses[key];
      if (isJsonObject(value)) this.questions.get(key)?.answer({ kind: 'result', value, text: answer });
    }
  }
}
