// A server's reply, as a client of the other era can read it.
import {
  errorOf,
  isJsonObject,
  membersOf,
  refusalOf,
  resultOf,
  RpcCode,
  RpcError,
  toJsonText,
  withMembers,
  type Caller,
  type Payload,
  type Reply,
} from '@toolway/protocol';
import { z } from 'zod';

const PAGE_KEY = 'page-';
const urlElicitations = z.object({ elicitations: z.array(z.looseObject({ mode: z.literal('url') })).min(1) });

const recoded = (reply: Reply, code: number): Reply => ({
  kind: 'error',
  value: { ...reply.value, code },
  text: withMembers(reply.text, { code: String(code) }),
});

export function legacyReply(method: string, reply: Reply): Reply {
  const { kind, value, text } = reply;
  if (kind === 'error') {
    const isNotFound = method === 'resources/read' && value.code === RpcCode.InvalidParams;
    return isNotFound ? recoded(reply, RpcCode.ResourceNotFound) : reply;
  }
  const changes = { resultType: undefined, ttlMs: undefined, cacheScope: undefined };
  if (value.structuredContent === undefined || isJsonObject(value.structuredContent)) {
    return { kind, value, text: withMembers(text, changes) };
  }
  const structuredContent = `{"result":${membersOf(text).get('structuredContent') ?? 'null'}}`;
  return { kind, value, text: withMembers(text, { ...changes, structuredContent }) };
}

/** The modern era keeps these codes for meanings of its own, where JSON-RPC left them to a legacy server. */
function takesReservedCode({ value: { code, data } }: Reply): boolean {
  if (code === RpcCode.MissingCapability && isJsonObject(data) && isJsonObject(data.requiredCapabilities)) return false;
  return typeof code === 'number' && code >= -32099 && code <= -32020;
}

function withOwnCodeInMessage({ value, text }: Reply): Reply {
  const message = `${String(value.message)} (the server's code: ${String(value.code)})`;
  const worded = withMembers(text, { message: toJsonText(message) });
  return recoded({ kind: 'error', value: { ...value, message }, text: worded }, RpcCode.InternalError);
}

export function modernReply({ capabilities }: Caller, reply: Reply): Reply {
  if (reply.kind === 'result') return reply;
  if (reply.value.code === RpcCode.ResourceNotFound) return recoded(reply, RpcCode.InvalidParams);
  if (reply.value.code !== RpcCode.UrlElicitationRequired)
    return takesReservedCode(reply) ? withOwnCodeInMessage(reply) : reply;

  // The server has done nothing, and wants the call again once the user has been to its pages.
  const elicitations = urlElicitations.safeParse(reply.value.data).data?.elicitations;
  if (!elicitations) return recoded(reply, RpcCode.InternalError);
  const refusal = refusalOf(capabilities, 'elicitation/create', toJsonText({ mode: 'url' }));
  if (refusal) return errorOf(new RpcError(RpcCode.MissingCapability, refusal.message, refusal.data));
  const requests = elicitations.map(({ elicitationId, ...params }, at): [string, object] => [
    `${PAGE_KEY}${at + 1}`,
    { method: 'elicitation/create', params },
  ]);
  return resultOf({ resultType: 'input_required', inputRequests: Object.fromEntries(requests) });
}

/** A legacy server never hears that its pages were turned down, and would only ask for them again. */
export function checkPagesAccepted({ value: { inputResponses } }: Payload): void {
  if (!isJsonObject(inputResponses)) return;
  for (const [key, answer] of Object.entries(inputResponses)) {
    if (key.startsWith(PAGE_KEY) && isJsonObject(answer) && answer.action !== 'accept') {
      throw new RpcError(RpcCode.Unanswered, 'The server needs its page to be opened, and the user did not open it.');
    }
  }
}
