import { MIMEType } from 'node:util';
import { describeError, readResponse } from '@toolway/environment';
import { ArgumentError, requestOf, toolResultOf, type Label, type Operation, type Site } from '@toolway/openapi';
import {
  errorOf,
  membersOf,
  resultOf,
  RpcCode,
  RpcError,
  toJsonText,
  type CallHeaders,
  type JsonObject,
  type Payload,
  type Reply,
  type Request,
  type RequestOptions,
} from '@toolway/protocol';
import { matcherOf, type OpenApiOptions, type RemoteConnection } from '@toolway/servers';
import { Failure } from '../failure.ts';
import { PROBLEMS_KEY } from '../list-all.ts';
import { headerOf, type Remote } from '../remote.ts';
import { TransportError, type TransportHost } from '../transport.ts';
import { describe, type Means } from './description.ts';
import type { LocalServer } from './local.transport.ts';

const PAGE_LENGTH = 256 * 1024;
const MAX_INFO_LENGTH = 1000;
const OPERATION_KEY = 'dev.toolway/operation';

const failed = (text: string): Reply => resultOf({ content: [{ type: 'text', text }], isError: true });
const labelsOf = ({ name, method, path, tags }: Label): string[] => [
  name,
  `${method} ${path}`,
  `${method.toLowerCase()} ${path}`,
  ...tags.map((tag) => `tag:${tag}`),
];

function refuseAddress(error: unknown): never {
  const reason = `The description's address cannot be used: ${describeError(error)}.`;
  const failure = new Failure('bad_description', reason, 'If it is right, put it in "url".');
  throw new TransportError("The service's address cannot be used. Its log has the cause.", failure);
}

/** Offers the operations of a REST service as tools. */
export class RestService implements LocalServer {
  private operations: readonly Operation[] = [];
  private byName = new Map<unknown, Operation>();
  private problems: string[] = [];
  /** What stands before each path in a tool's `_meta`. */
  private root = '';
  private reached: { site: Site; remote: Remote; strangers: Means['strangers'] } | undefined;

  constructor(
    private readonly host: TransportHost,
    /** Its headers include the one that `options.security` asks for. */
    private readonly connection: RemoteConnection,
    private readonly options: OpenApiOptions,
    private readonly means: Means,
  ) {}

  async open(signal: AbortSignal): Promise<JsonObject> {
    const { connection, options } = this;
    const { service, base } = await describe(connection, options, this.means, signal);
    const [isWanted, isLeftOut] = [
      matcherOf(options.operations.length > 0 ? options.operations : ['*']),
      matcherOf(options.exceptOperations),
    ];
    const isChosen = (label: Label): boolean => labelsOf(label).some(isWanted) && !labelsOf(label).some(isLeftOut);
    // Where a tool leads is a part of its definition, so that a review sees a change of it. An admin's "url" is not.
    const isElsewhere = options.url !== undefined && base.origin !== new URL(options.url).origin;
    this.root = connection.url ? '' : (isElsewhere ? base.origin : '') + base.pathname.replace(/\/$/, '');
    this.operations = service.operations.filter(isChosen);
    this.byName = new Map(this.operations.map((operation) => [operation.name, operation]));
    const labels = [...service.operations, ...service.faults].flatMap(labelsOf);
    this.problems = [
      ...[...options.operations, ...options.exceptOperations]
        .filter((one) => !labels.some(matcherOf([one])))
        .map((one) => `No operation fits "${one}".`),
      ...service.faults.filter(isChosen).map(({ method, path, cause }) => `${method} ${path} is left out: ${cause}.`),
    ];
    const headers = Object.entries(connection.headers);
    const site = {
      base,
      security: options.security,
      fixedHeaders: new Map(headers.map(([name, value]) => [name.toLowerCase(), value])),
    };
    // A name that only the description gives may come to stand for a private address at any time.
    const strangers = isElsewhere && !connection.url ? this.means.strangers : undefined;
    this.reached = { site, remote: this.means.remoteAt(base.href), strangers };
    const { title, version, description } = service.info;
    return {
      capabilities: { tools: {} },
      serverInfo: {
        name: title || 'openapi',
        version,
        description: description.slice(0, MAX_INFO_LENGTH) || undefined,
      },
    };
  }

  headersFor(options: RequestOptions): CallHeaders | undefined {
    return this.reached?.remote.headersFor(options);
  }

  answer(
    { method, params }: Request,
    signal: AbortSignal,
    headers: CallHeaders | undefined,
  ): Promise<Reply> | Reply | undefined {
    if (method === 'tools/list') return this.page(Number(params.value.cursor ?? 0));
    return method === 'tools/call' ? this.call(params, signal, headers) : undefined;
  }

  private page(start: number): Reply {
    let end = start;
    for (let length = 0; end < this.operations.length && length < PAGE_LENGTH; end++)
      length += this.operations[end]?.tool.length ?? 0;
    const value = {
      nextCursor: end < this.operations.length ? String(end) : null,
      _meta: { [PROBLEMS_KEY]: start === 0 ? this.problems : [] },
    };
    const tools = this.operations.slice(start, end).map(({ tool, method, path }) => {
      const meta = toJsonText({ [OPERATION_KEY]: `${method} ${this.root}${path}` });
      return `${tool.slice(0, -1)},"_meta":${meta}}`;
    });
    return { kind: 'result', value, text: `{"tools":[${tools.join()}],${toJsonText(value).slice(1)}` };
  }

  private async call({ value, text }: Payload, signal: AbortSignal, relayed: CallHeaders | undefined): Promise<Reply> {
    const operation = this.byName.get(value.name);
    if (!operation || !this.reached) return errorOf(new RpcError(RpcCode.InvalidParams, 'There is no such operation.'));
    const { site, remote, strangers } = this.reached;
    try {
      const { url, ...request } = await requestOf(
        operation,
        value.arguments == null ? '{}' : (membersOf(text).get('arguments') ?? '{}'),
        site,
      );
      const addresses = await strangers?.addressesOf(url).catch(refuseAddress);
      const response = await remote.fetch(
        url,
        { ...request, headers: { ...request.headers, ...relayed }, signal, addresses },
        'returned',
      );
      // In base64 it grows by a third.
      const bytes = await readResponse(response, 0.75 * this.host.maxMessageBytes);
      if (!bytes) return failed('The response is too large (setting limits.upstreamMessageBytes). Ask for less.');
      const { statusCode: status, type } = response;
      const charset = type.includes('/')
        ? (new MIMEType(headerOf(response, 'content-type') ?? type).params.get('charset') ?? undefined)
        : undefined;
      return resultOf(
        toolResultOf(
          { status, type, charset, location: headerOf(response, 'location'), bytes },
          operation.name,
          (shown) => this.means.hide(shown),
        ),
      );
    } catch (error) {
      if (error instanceof ArgumentError) return failed(error.message);
      if (error instanceof TransportError && !signal.aborted)
        this.host.warn(`${operation.name}: ${error.detail.message}`);
      throw error;
    }
  }
}
