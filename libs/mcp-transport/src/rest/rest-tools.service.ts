import { finished } from 'node:stream';
import { Injectable } from '@nestjs/common';
import { HubError } from '@toolway/access';
import { instructionsOf } from '@toolway/dispatch';
import { Environment, mapInSlices } from '@toolway/environment';
import {
  elementsOf,
  LATEST_LEGACY_REVISION,
  membersOf,
  objectOf,
  parseJson,
  isJsonObject,
  nestsDeeperThan,
  oneLine,
  RpcCode,
  toJsonText,
  type JsonObject,
  type JsonText,
  type Payload,
  type Reply,
  type RpcError,
} from '@toolway/protocol';
import { readBody } from '@toolway/rest';
import { SettingsService } from '@toolway/settings';
import { Entry, ViewsService } from '@toolway/view';
import type { FastifyReply } from 'fastify';
import { wrongMethod, type McpRequest } from '../http/mcp-request.ts';
import { UnreadAnswers } from '../http/unread-answers.ts';
import { Inbox } from '../inbox.ts';
import type { Terms } from '../open-request.ts';
import { Visits, type Visit } from '../visits.ts';
import { restRefusalOf } from './rest-refusal.ts';
import { ToolsDocument } from './tools-document.ts';

/** On the address as it was sent, where a slash within a tool's name is still encoded. */
const DOCUMENT = /^\/rest(?:\/([^?]*))?\/openapi\.json(?:\?|$)/;
const CALL = /^\/rest(?:\/([^?]*))?\/tools\/([^/?]+)(?:\?|$)/;

/** Nothing can be asked of such a client, or told to it. */
const TERMS: Terms = { revision: LATEST_LEGACY_REVISION, capabilities: {}, logLevel: undefined };

/** Each endpoint as a REST API. A request becomes the MCP request that it stands for, and goes the same way. */
@Injectable()
export class RestToolsService {
  constructor(
    private readonly visits: Visits,
    private readonly inbox: Inbox,
    private readonly views: ViewsService,
    private readonly settings: SettingsService,
    private readonly environment: Environment,
    private readonly unread: UnreadAnswers,
  ) {}

  async serve(request: McpRequest, reply: FastifyReply): Promise<void> {
    // An endpoint whose name ends in "tools" fits both.
    const [document, call] = [DOCUMENT.exec(request.url), CALL.exec(request.url)];
    const [route, path = '', tool] = (request.method === 'GET' ? (document ?? call) : (call ?? document)) ?? [];
    if (route === undefined)
      throw new HubError(
        'not_found',
        'An endpoint has /rest/<endpoint>/openapi.json, and /rest/<endpoint>/tools/<tool>.',
      );
    const method = tool === undefined ? 'GET' : 'POST';
    if (request.method !== method) throw wrongMethod(method, `This route serves ${method}.`);
    const { id: requestId, principal, headers } = request;
    const visit = this.visits.at({ principal, path: decodeURIComponent(path), headers, requestId });
    this.inbox.checkOpen();
    if (tool === undefined)
      return reply.send(
        await this.describe(visit, `${this.environment.addressFor(request)}/rest${path && `/${path}`}`, reply),
      );

    const name = decodeURIComponent(tool);
    const answer = await this.ask(visit, 'tools/call', await this.paramsOf(name, request), reply);
    if (answer.kind === 'error') throw this.refusalOf(answer, visit, name);
    await reply
      .status(answer.value.isError === true ? 422 : 200)
      .type('application/json')
      .send(answer.text);
  }

  private async describe(visit: Visit, url: string, reply: FastifyReply): Promise<object> {
    const listed = await this.ask(visit, 'tools/list', { value: {}, text: '{}' }, reply);
    if (listed.kind === 'error') throw restRefusalOf(listed.value as unknown as RpcError);
    const document = new ToolsDocument();
    await mapInSlices(elementsOf(membersOf(listed.text).get('tools') ?? '[]'), (text) =>
      document.add(parseJson(text) as JsonObject),
    );
    const { endpoint, principal } = visit;
    return document.finish({
      title: `Toolway ${endpoint.path}`.trim(),
      description: instructionsOf(this.views.of(endpoint, principal)),
      url,
      keyHeader: this.settings.current['routing.bearerAuthHeaderName'],
    });
  }

  /** The body is the arguments, and travels as its source text. */
  private async paramsOf(name: string, { raw, headers }: McpRequest): Promise<Payload> {
    const settings = this.settings.current;
    const hasBody = Number(headers['content-length']) > 0 || headers['transfer-encoding'] !== undefined;
    const text: JsonText =
      (hasBody && new TextDecoder().decode(await readBody(raw, settings['limits.requestBytes'])).trim()) || '{}';
    return argumentsIn(name, text, settings['limits.jsonDepth']);
  }

  private ask(visit: Visit, method: string, params: Payload, { raw }: FastifyReply): Promise<Reply> {
    const request = this.inbox.requestOf('0', { visit, terms: TERMS, session: undefined });
    finished(raw, () => raw.writableEnded || request.withdraw('The client went away.'));
    return this.unread.waitFor(visit.principal.id, raw, () =>
      this.inbox.answer(request, { kind: 'request', id: request.id, method, params }),
    );
  }

  private refusalOf({ value }: Reply, { endpoint, principal }: Visit, name: string): HubError {
    const error = value as unknown as RpcError;
    const found = this.views.of(endpoint, principal).resolve('tools', name);
    if (error.code !== RpcCode.InvalidParams || found instanceof Entry) return restRefusalOf(error);
    return new HubError(found.candidates.length > 0 ? 'ambiguous_name' : 'not_found', error.message);
  }
}

/** The text is parsed by itself first, so that it cannot close the object around it and name another tool. */
function argumentsIn(name: string, text: string, maxDepth: number): Payload {
  if (nestsDeeperThan(text, maxDepth))
    throw new HubError('invalid_request', `The body nests deeper than ${maxDepth} levels (setting limits.jsonDepth).`);
  let value: unknown;
  try {
    value = parseJson(text);
  } catch {
    throw new HubError('invalid_request', 'The body is not JSON.');
  }
  if (!isJsonObject(value)) throw new HubError('invalid_value', "The body must be an object: the tool's arguments.");
  return {
    value: { name, arguments: value },
    text: objectOf([
      ['name', toJsonText(name)],
      ['arguments', oneLine(text)],
    ]),
  };
}
