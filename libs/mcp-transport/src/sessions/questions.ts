import {
  errorOf,
  notificationText,
  requestText,
  RpcCode,
  RpcError,
  toJsonText,
  type CancelSignal,
  type JsonText,
  type Reply,
  type Response,
} from '@toolway/protocol';

const MAX_OPEN = 100;

export const NO_STREAM = 'The client has no stream open for a question.';

export const unanswered = (cause: string): Reply => errorOf(new RpcError(RpcCode.Unanswered, cause));

let count = 0;

/** The id of the replica that put the question with this id. */
export const askerOf = (id: JsonText): string | undefined => /^"([\da-f]+)\.\d+"$/.exec(id)?.[1];

/** The requests that the hub has put to one legacy client. */
export class Questions {
  private readonly open = new Map<JsonText, (reply: Reply) => void>();

  /** The id of the replica is in that of each question, so that an answer finds it from any other. */
  constructor(private readonly replicaId: string) {}

  /** `send` says whether the client could be reached. */
  ask(
    method: string,
    params: JsonText,
    { send, signal, timeoutMs }: { send: (message: JsonText) => boolean; signal: CancelSignal; timeoutMs: number },
  ): Promise<Reply> {
    if (signal.reason !== undefined) return Promise.resolve(unanswered(signal.reason));
    if (this.open.size >= MAX_OPEN) return Promise.resolve(unanswered(`The client has ${MAX_OPEN} questions open.`));
    return new Promise((resolve) => {
      const requestId = `${this.replicaId}.${++count}`;
      const id = toJsonText(requestId);
      const settle = (reply: Reply): void => {
        clearTimeout(timer);
        signal.onCancel = undefined;
        this.open.delete(id);
        resolve(reply);
      };
      const withdraw = (reason: string): void => {
        send(notificationText('notifications/cancelled', toJsonText({ requestId, reason })));
        settle(unanswered(reason));
      };
      const late = `The client did not answer within ${timeoutMs} ms (setting calls.questionTimeoutMs).`;
      const timer = setTimeout(withdraw, timeoutMs, late);
      signal.onCancel = withdraw;
      this.open.set(id, settle);
      // It may have been kept for a stream that resumes, which must then find it withdrawn.
      if (!send(requestText(id, method, params))) withdraw(NO_STREAM);
    });
  }

  answer(response: Response): void {
    this.open.get(response.id)?.(response);
  }

  close(reason: string): void {
    for (const settle of this.open.values()) settle(unanswered(reason));
  }
}
