import type { Attribution } from './attribution.ts';
import { CancelSignal, type Caller } from './caller.ts';
import { isJsonObject, type JsonText } from './json-text.ts';
import { errorOf, responseText, type Notification, type Reply, type Request } from './messages.ts';
import { restartTimer, type CallHeaders, type Pending } from './pending.ts';
import { RpcCode, RpcError } from './rpc-error.ts';

const MAX_OPEN = 1000;
const MAX_OPEN_FOR_CALL = 100;
const MAX_ELICITATIONS = 1000;

const REMEDY = 'In the hub\'s entry for this server, isolation: "session" gives each client a copy of its own';
const REFUSALS = {
  nobody: 'No client has a call under way, so there is nobody to ask.',
  several:
    'The question reached no client: several are calling this server at once, and the hub cannot tell whose call ' +
    `asks it. Try again. ${REMEDY}, or maxConcurrency: 1 runs one call at a time.`,
  ended:
    'The question reached no client: it may come from a call that another client gave up moments ago. ' +
    `Try again in a few seconds. ${REMEDY}.`,
  tooMany: 'The server has too many questions open.',
};

interface Question {
  readonly id: JsonText;
  readonly origin: number | undefined;
  /** Those that may have caused it and still run. They are all one client's. */
  readonly calls: Set<Pending>;
  readonly headers: CallHeaders | undefined;
  readonly signal: CancelSignal;
}

/** The requests of a legacy server that only a client can answer. */
export class ServerQuestions {
  private readonly open = new Set<Question>();
  /** Who was sent to a URL, by elicitation id. The news that it is done usually comes after the call. */
  private readonly elicitations = new Map<string, Caller>();

  constructor(
    private readonly attribution: Attribution,
    private readonly send: (text: JsonText, headers?: CallHeaders) => void,
  ) {}

  ask(request: Request, origin: number | undefined): void {
    const calls = this.attribution.callsBehind(origin);
    if (typeof calls === 'string') this.refuse(request.id, REFUSALS[calls]);
    else this.put(request, origin, calls);
  }

  /** The server no longer wants an answer. */
  cancel(id: JsonText | undefined, origin: number | undefined): void {
    // A server with no sessions numbers the questions of each call anew.
    const named = [...this.open].filter((question) => question.id === id);
    const meant = named.length > 1 ? named.find((question) => question.origin === origin) : named[0];
    if (meant && this.settle(meant)) meant.signal.cancel('The server withdrew its question.');
  }

  /** Withdraws the questions that no other call can have caused. */
  endCall(call: Pending): void {
    const reason = 'The call ended before its question was answered.';
    for (const question of this.open) {
      if (!question.calls.delete(call) || question.calls.size > 0) continue;
      this.settle(question);
      this.refuse(question.id, reason, question.headers);
      question.signal.cancel(reason);
    }
  }

  withdrawAll(reason: string): void {
    this.elicitations.clear();
    for (const question of this.open) if (this.settle(question)) question.signal.cancel(reason);
  }

  /** An error may send the client to URLs too. */
  noteError({ value: { code, data } }: Reply, caller: Caller): void {
    if (code !== RpcCode.UrlElicitationRequired || !isJsonObject(data) || !Array.isArray(data.elicitations)) return;
    for (const elicitation of data.elicitations) this.noteElicitation(elicitation, caller);
  }

  /** Passes on `notifications/elicitation/complete` to the client that was asked, and to no other. */
  complete({ method, params }: Notification): void {
    const id = params.value.elicitationId;
    if (typeof id !== 'string') return;
    this.elicitations.get(id)?.notify(method, params.text);
    this.elicitations.delete(id);
  }

  private put({ id, method, params }: Request, origin: number | undefined, calls: Pending[]): void {
    const call = calls.at(-1);
    const caller = call?.options.caller;
    if (!caller || call.questions >= MAX_OPEN_FOR_CALL || this.open.size >= MAX_OPEN) {
      this.refuse(id, REFUSALS.tooMany, call?.headers);
      return;
    }
    const question = { id, origin, calls: new Set(calls), headers: call.headers, signal: new CancelSignal() };
    this.open.add(question);
    for (const one of calls) one.questions++;
    this.noteElicitation(params.value, caller);
    void caller.ask(method, params.text, question.signal).then((reply) => {
      if (this.settle(question)) this.send(responseText(id, reply), question.headers);
    });
  }

  private noteElicitation(params: unknown, caller: Caller): void {
    if (!isJsonObject(params) || typeof params.elicitationId !== 'string') return;
    this.elicitations.set(params.elicitationId, caller);
    const [oldest = ''] = this.elicitations.keys();
    if (this.elicitations.size > MAX_ELICITATIONS) this.elicitations.delete(oldest);
  }

  /** Whether it was still open. */
  private settle(question: Question): boolean {
    if (!this.open.delete(question)) return false;
    for (const call of question.calls) if (--call.questions === 0) restartTimer(call);
    return true;
  }

  private refuse(id: JsonText, message: string, headers?: CallHeaders): void {
    this.send(responseText(id, errorOf(new RpcError(RpcCode.Refused, message))), headers);
  }
}
