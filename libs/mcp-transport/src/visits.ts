import type { IncomingHttpHeaders } from 'node:http';
import { Injectable } from '@nestjs/common';
import { HubError, opens, type Principal } from '@toolway/access';
import { PrincipalsService, Refusal } from '@toolway/auth';
import { VIA_HEADER } from '@toolway/protocol';
import { HubIdentity } from '@toolway/supervision';
import { ViewsService, type Endpoint, type View } from '@toolway/view';
import type { McpRequest } from './http/mcp-request.ts';

/** Who has come, and to which address. */
export interface Visit {
  readonly principal: Principal;
  /** What follows `/mcp` or `/sse`. */
  readonly path: string;
  readonly endpoint: Endpoint;
  readonly headers: IncomingHttpHeaders;
  readonly requestId: string;
}

export type Arrival = Omit<Visit, 'endpoint'>;

/** A visit on its way to another replica. */
export interface PackedVisit extends Omit<Arrival, 'principal'> {
  readonly principalId: string;
  readonly proof: string | undefined;
}

interface EarlierVisit {
  readonly principalId: string;
  readonly proof: string | undefined;
  readonly path: string;
  readonly endpointId: string;
}

@Injectable()
export class Visits {
  constructor(
    private readonly principals: PrincipalsService,
    private readonly views: ViewsService,
    private readonly identity: HubIdentity,
  ) {}

  of({ id, principal, headers, params }: McpRequest): Visit {
    return this.at({ principal, path: params['*'] ?? '', headers, requestId: id });
  }

  at({ principal, path, headers, requestId }: Arrival): Visit {
    if (headers[VIA_HEADER]?.includes(this.identity.id)) {
      throw new HubError(
        'loop_detected',
        'The request has passed through this hub before. Remove the server that leads back to it.',
      );
    }
    const endpoint = this.views.endpointAt(path);
    if (!opens(principal, endpoint.id)) {
      const message = 'The access token is for another endpoint. Sign in to this one.';
      throw new Refusal('token_refused', message, undefined, 'is for another endpoint');
    }
    return { principal, path, endpoint, headers, requestId };
  }

  pack({ principal, path, headers, requestId }: Arrival): PackedVisit {
    return { principalId: principal.id, proof: principal.proof, path, headers, requestId };
  }

  unpack(packed: PackedVisit): Visit {
    return this.at({ ...packed, principal: this.principalOf(packed) });
  }

  principalOf({ principalId, proof }: PackedVisit): Principal {
    const principal = this.principals.renew(principalId, proof);
    if (!principal) throw new HubError('key_refused', 'The key was revoked.');
    return principal;
  }

  /** What an earlier visitor would see now. Nothing once its key or its endpoint is gone. */
  viewNow({ principalId, proof, path, endpointId }: EarlierVisit): View | undefined {
    const principal = this.principals.renew(principalId, proof);
    if (!principal || !opens(principal, endpointId)) return undefined;
    try {
      const endpoint = this.views.endpointAt(path);
      return endpoint.id === endpointId ? this.views.of(endpoint, principal) : undefined;
    } catch (error) {
      if (error instanceof HubError) return undefined;
      throw error;
    }
  }
}
