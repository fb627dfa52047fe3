import { finished } from 'node:stream';
import { Injectable } from '@nestjs/common';
import { HubError, type Account } from '@toolway/access';
import type { NamedKind } from '@toolway/catalog';
import { Dispatch, ToolsService, type Context, type Target } from '@toolway/dispatch';
import { EventStream, Heartbeat, restRefusalOf, UnreadAnswers } from '@toolway/mcp-transport';
import {
  CancelSignal,
  errorOf,
  LATEST_LEGACY_REVISION,
  membersOf,
  objectOf,
  oneLine,
  parseJson,
  RpcCode,
  RpcError,
  toJsonText,
  VIA_HEADER,
  type JsonObject,
  type JsonText,
  type Payload,
  type Reply,
} from '@toolway/protocol';
import type { TracedRequest } from '@toolway/tracing';
import { ViewsService, type Endpoint } from '@toolway/view';
import type { FastifyReply } from 'fastify';
import { Edits } from '../editing/edits.ts';
import { sendOutcome, sendProgress } from './call-events.ts';
import type { NamedRequest, ResourceRequest } from './catalog.schema.ts';
import { SYSTEM_ENDPOINT } from './system-tools.ts';
import { endpointOf } from './viewer.ts';

const WANTS_PROGRESS = toJsonText({ progressToken: 0 });

async function cancelIfRevoked(signal: CancelSignal, account: Account): Promise<void> {
  if (!(await account.isCurrent().catch(() => true))) signal.cancel('The token is no longer valid.');
}

const payloadOf = (text: JsonText): Payload => ({ text, value: parseJson(text) as JsonObject });

/** The arguments travel as their source text, so that no digit is lost. */
const paramsOf = (name: string, bodyText: string, meta?: JsonText): JsonText =>
  objectOf([
    ['name', toJsonText(name)],
    ['arguments', membersOf(oneLine(bodyText)).get('arguments')],
    ['_meta', meta],
  ]);

/** Calls from the REST API. They take the one dispatch, as the user. */
@Injectable()
export class RestCalls {
  private readonly open = new Map<CancelSignal, Account>();

  constructor(
    private readonly edits: Edits,
    private readonly views: ViewsService,
    private readonly dispatch: Dispatch,
    private readonly tools: ToolsService,
    private readonly heartbeat: Heartbeat,
    private readonly unread: UnreadAnswers,
  ) {
    views.events.on('changed', () => {
      for (const [signal, account] of this.open) void cancelIfRevoked(signal, account);
    });
  }

  named(
    account: Account,
    kind: NamedKind,
    request: NamedRequest,
    bodyText: string,
    reply: FastifyReply,
  ): Promise<void> {
    return this.relay(account, request.endpoint, this.targetOf(kind, request), paramsOf(request.name, bodyText), reply);
  }

  streamed(account: Account, request: NamedRequest, bodyText: string, reply: FastifyReply): Promise<void> {
    const endpoint = endpointOf(this.views, request.endpoint);
    const params = payloadOf(paramsOf(request.name, bodyText, WANTS_PROGRESS));
    const stream = new EventStream(reply.hijack().raw, this.heartbeat);
    const context = this.contextOf(account, endpoint, reply, (method, text) => sendProgress(stream, method, text));
    return sendOutcome(
      stream,
      this.resultOf(account, reply, () => this.dispatch.call(context, this.targetOf('tools', request), params)),
    );
  }

  system(account: Account, name: string, bodyText: string, reply: FastifyReply): Promise<void> {
    const context = this.contextOf(account, SYSTEM_ENDPOINT, reply);
    return this.sendAnswer(account, reply, () => this.tools.call(context, payloadOf(paramsOf(name, bodyText))));
  }

  read(account: Account, { uri, tags, endpoint }: ResourceRequest, reply: FastifyReply): Promise<void> {
    return this.relay(account, endpoint, { kind: 'resources', name: uri, tags }, toJsonText({ uri }), reply);
  }

  private async relay(account: Account, path: string | undefined, target: Target, text: JsonText, reply: FastifyReply) {
    const context = this.contextOf(account, endpointOf(this.views, path), reply);
    await this.sendAnswer(account, reply, () => this.dispatch.call(context, target, payloadOf(text)));
  }

  private async sendAnswer(account: Account, reply: FastifyReply, answering: () => Promise<Reply>): Promise<void> {
    const result = await this.resultOf(account, reply, answering);
    await reply.type('application/json').send(result);
  }

  private async resultOf(account: Account, reply: FastifyReply, answering: () => Promise<Reply>): Promise<JsonText> {
    let answer: Reply;
    try {
      answer = await this.unread.waitFor(account.principal.id, reply.raw, answering);
    } catch (error) {
      throw error instanceof RpcError ? restRefusalOf(error) : error;
    }
    if (answer.kind === 'error') throw new HubError('call_failed', `The server answered with an error: ${answer.text}`);
    return answer.text;
  }

  private targetOf(kind: NamedKind, { name, server, tags }: NamedRequest): Target {
    return { kind, name, serverName: server && (this.edits.current.servers.namesOf([server])[0] ?? server), tags };
  }

  private contextOf(
    account: Account,
    endpoint: Endpoint,
    reply: FastifyReply,
    notify: Context['notify'] = () => undefined,
  ): Context {
    const request: TracedRequest = reply.request;
    const signal = new CancelSignal();
    this.open.set(signal, account);
    finished(reply.raw, () => {
      this.open.delete(signal);
      signal.cancel('The client went away.');
    });
    return {
      get principal() {
        return account.principal;
      },
      endpoint,
      session: undefined,
      requestId: request.id,
      span: request.span,
      client: signal,
      revision: LATEST_LEGACY_REVISION,
      capabilities: {},
      logLevel: undefined,
      // No other, or `passthroughHeaders` could hand a server the user's token.
      headers: {
        [VIA_HEADER]: request.headers[VIA_HEADER],
        traceparent: request.headers.traceparent,
        host: reply.request.host,
        'x-forwarded-proto': reply.request.protocol,
      },
      signal,
      notify,
      ask: () =>
        Promise.resolve(errorOf(new RpcError(RpcCode.Unanswered, 'A caller of the REST API cannot be asked.'))),
    };
  }
}
