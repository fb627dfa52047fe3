import { maxHeaderSize } from 'node:http';
import type { Socket } from 'node:net';
import { Catch, HttpException, type ArgumentsHost, type ExceptionFilter } from '@nestjs/common';
import { HubError } from '@toolway/access';
import { Refusals } from '@toolway/auth';
import { Database, isDiskFull } from '@toolway/database';
import { describeError, Environment, Logger } from '@toolway/environment';
import { API_ROOT, problemOf } from '@toolway/rest';
import { idsOfHttp } from '@toolway/tracing';
import type { ConnectionError, FastifyError, FastifyReply, FastifyRequest } from 'fastify';

/** Answers with an RFC 9457 problem. */
export function sendProblem(reply: FastifyReply, error: HubError): void {
  const { status, headers } = error;
  void reply
    .status(status)
    .headers(headers)
    .type('application/problem+json')
    .send(JSON.stringify(problemOf(error)));
}

/** Answers what Node's HTTP parser has turned away, for which there is no request or reply. */
export function refuseUnparsed(error: ConnectionError, socket: Socket): void {
  const problem = problemOf(
    error.code === 'HPE_HEADER_OVERFLOW'
      ? new HubError('headers_too_large', `The URL and the headers are over the limit of ${maxHeaderSize} bytes.`)
      : new HubError('invalid_request', `The request cannot be read as HTTP: ${error.code}.`),
  );
  const body = JSON.stringify(problem);
  const headers = `Connection: close\r\nContent-Type: application/problem+json\r\nContent-Length: ${body.length}`;
  if (socket.writable) socket.write(`HTTP/1.1 ${problem.status} ${problem.title}\r\n${headers}\r\n\r\n${body}`);
  socket.destroy();
}

function wrongMethodOf({ server, method, url }: FastifyRequest): HubError | undefined {
  if (!url.startsWith(`/${API_ROOT}/`)) return undefined;
  const serves = (one: string): boolean => {
    // The types leave out that it may find nothing. The console's route takes any path.
    const found = server.findRoute({ method: one, url }) as { params: object } | null;
    return found !== null && !('*' in found.params);
  };
  const allow = ['GET', 'POST', 'PUT', 'PATCH', 'DELETE'].filter(serves).join(', ');
  if (!allow) return undefined;
  return new HubError('method_not_allowed', `This route takes ${allow}, and not ${method}.`, { allow });
}

/** Catches what no route has, so that no stack trace reaches a client. */
@Catch()
export class ProblemFilter implements ExceptionFilter {
  constructor(
    private readonly environment: Environment,
    private readonly refusals: Refusals,
    private readonly database: Database,
    private readonly logger: Logger,
  ) {}

  async catch(error: unknown, host: ArgumentsHost): Promise<void> {
    const reply = host.switchToHttp().getResponse<FastifyReply>();
    const refusal = this.refusalOf(error, reply.request) ?? (await this.failureOf(error, reply.request));
    this.refusals.note(reply.request, refusal);
    if (reply.sent) reply.raw.destroy();
    else sendProblem(reply, refusal);
  }

  private refusalOf(error: unknown, request: FastifyRequest): HubError | undefined {
    if (error instanceof HubError) return error;
    const status = error instanceof HttpException ? error.getStatus() : (error as FastifyError | undefined)?.statusCode;
    if (status === 404)
      return wrongMethodOf(request) ?? new HubError('not_found', `There is no such route. ${this.wayFrom(request)}`);
    if (status !== undefined && status < 500) {
      return new HubError(status === 415 ? 'unsupported_media_type' : 'invalid_request', (error as Error).message);
    }
    return undefined;
  }

  private wayFrom({ originalUrl, headers }: FastifyRequest): string {
    const { basePath, publicPath } = this.environment;
    const isUnder = (path: string): boolean => originalUrl.startsWith(`${path}/`);
    if (!basePath && publicPath && isUnder(publicPath)) {
      return `If a proxy passes ${publicPath} on, start the hub with BASE_PATH=${publicPath}.`;
    }
    if (basePath && !isUnder(basePath) && headers['x-forwarded-for']) {
      return `The proxy sent a path outside BASE_PATH, which is ${basePath}. If it takes the prefix off, unset that.`;
    }
    return `MCP clients use ${publicPath}/mcp, and ${publicPath}/api/docs describes the REST API.`;
  }

  private async failureOf(error: unknown, request: FastifyRequest): Promise<HubError> {
    if (isDiskFull(error)) {
      this.logger.error({ ...idsOfHttp(request), cause: describeError(error) }, 'A request failed for a full disk');
      return new HubError(
        'disk_full',
        "The disk of the hub's data is full. MCP calls go on, and nothing that was stored is lost. Free some room and try again.",
      );
    }
    if (await this.database.isAwayFor(error)) {
      this.logger.debug({ cause: describeError(error) }, 'A request failed for want of the database');
      return new HubError(
        'database_unavailable',
        'The database does not answer. MCP calls go on. Try again when it is back; a change that was under way as it went may have been stored.',
        { 'retry-after': '5' },
      );
    }
    this.logger.error({ ...idsOfHttp(request), err: error }, 'A request failed');
    return new HubError('internal_error', 'The hub failed on this request. Its log has the cause.');
  }
}
