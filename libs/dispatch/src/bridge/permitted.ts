import { isJsonObject, RpcCode, RpcError, type Reply } from '@toolway/protocol';
import type { View } from '@toolway/view';
import { invalidParams } from '../errors.ts';
import type { Exchange } from './exchange.ts';

/** A modern server is not told of the capabilities that it may not use, but nothing keeps it from asking anyway. */
export function checkQuestions({ route: { server } }: Exchange, { value: { inputRequests } }: Reply): void {
  const { type, sampling, elicitation } = server.connection;
  const isPermitted = new Map([
    ['sampling/createMessage', sampling],
    ['elicitation/create', elicitation],
    ['roots/list', type !== 'stdio'],
  ]);
  for (const question of isJsonObject(inputRequests) ? Object.values(inputRequests) : []) {
    const method = isJsonObject(question) && typeof question.method === 'string' ? question.method : '';
    if (isPermitted.get(method) === false) {
      throw new RpcError(RpcCode.Unanswered, `The server "${server.name}" may not ask for ${method}.`);
    }
  }
}

/** A retry is a new request to the server, and access may have changed while the user was answering. */
export function checkStillOffered({ method, route: { server, key } }: Exchange, view: View): void {
  const current = view.servers.find(({ id }) => id === server.id);
  const isOffered =
    method === 'resources/read'
      ? current && view.resources.on(current, key)
      : view
          .list(method === 'tools/call' ? 'tools' : 'prompts')
          .some((one) => one.server === current && one.item.key === key);
  if (!isOffered) throw invalidParams('What was called was withdrawn while its question was open.');
}
