import { Injectable } from '@nestjs/common';
import { ERROR_STATUS, HubError, type Account, type Actor, type ErrorCode, type Principal } from '@toolway/access';
import { AuditTrail } from '@toolway/changes';
import { Logger } from '@toolway/environment';
import { idsOfHttp } from '@toolway/tracing';
import type { FastifyRequest } from 'fastify';

const AUDITED_STATUSES = [401, 403];
const MAX_SOURCE_LENGTH = 64;
const MCP_ROUTE = /^\/(mcp|sse|messages|rest)/;

const noRefusals = () =>
  Object.fromEntries(Object.keys(ERROR_STATUS).map((code) => [code, 0])) as Record<ErrorCode, number>;

/** A credential that is missing or does not count. `actor` is whose it is, if that is known. */
export class Refusal extends HubError {
  constructor(
    code: ErrorCode,
    message: string,
    readonly actor?: Actor,
    /** What the audit says beside the code. One of few texts, so that like refusals make one row. */
    readonly audited?: string,
  ) {
    const challenge = `Bearer realm="Toolway"${code.endsWith('_required') ? '' : ', error="invalid_token"'}`;
    super(code, message, { 'www-authenticate': challenge });
  }
}

/** Behind a trusted proxy it is the text of a header, and a socket that has closed has none. */
export const sourceOf = (request: FastifyRequest): string | undefined =>
  (request.ip as string | undefined)?.slice(0, MAX_SOURCE_LENGTH);

/** Counts and logs each request that is turned away, and audits it if that was for who sent it. */
@Injectable()
export class Refusals {
  readonly counts = { mcp: noRefusals(), api: noRefusals() };

  constructor(
    private readonly trail: AuditTrail,
    private readonly logger: Logger,
  ) {}

  note(request: FastifyRequest & { account?: Account; principal?: Principal }, error: HubError): void {
    this.counts[MCP_ROUTE.test(request.routeOptions.url ?? '') ? 'mcp' : 'api'][error.code]++;
    const { account, principal, method, routeOptions } = request;
    // The route's pattern, since an address may hold a secret.
    const route = `${method} ${routeOptions.url ?? ''}`.trim();
    this.logger.debug({ ...idsOfHttp(request), route, status: error.status, code: error.code }, 'Request refused');
    // Sign-ins audit their own, with the name that was tried.
    if (!AUDITED_STATUSES.includes(error.status) || error.code === 'sign_in_refused' || error.code === 'sso_refused')
      return;
    const known = account?.actor ?? (error instanceof Refusal ? error.actor : undefined);
    const actor = known ?? { kind: principal?.kind ?? 'anonymous', name: principal?.name ?? 'anonymous' };
    const facts = { action: 'request.refuse', targetName: route };
    const cause = error instanceof Refusal ? error.audited : undefined;
    this.trail.noteRefusal({ ...actor, source: sourceOf(request) }, { ...facts, after: { code: error.code, cause } });
  }
}
