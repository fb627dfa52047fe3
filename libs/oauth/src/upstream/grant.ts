import type { AuthorizationServerMetadata, OAuthClientInformationMixed } from '@modelcontextprotocol/client';

/** Loaded at the first use, so that a hub whose servers need no sign-in does not pay for it. */
export const sdk = () => import('@modelcontextprotocol/client');

/** The authorization server of a server, and what to ask it for. */
export interface Authority {
  readonly issuer: string;
  readonly metadata: AuthorizationServerMetadata;
  readonly resource: string | undefined;
  /** Those that the server's own metadata names. */
  readonly scopes: readonly string[] | undefined;
  /** Nothing is published, so the endpoints are the usual ones. */
  readonly isGuess?: boolean;
}

/** What a 401 or 403 has said. */
export interface Challenge {
  readonly resourceMetadataUrl?: string | undefined;
  readonly scope?: string | undefined;
}

/** The tokens of one sign-in, with all that renewing them takes. */
export interface Grant {
  readonly authority: Authority;
  /** Of a preset client only the id, since an admin may change its secret. */
  readonly client: OAuthClientInformationMixed;
  readonly accessToken: string;
  readonly refreshToken: string | undefined;
  readonly scope: string | undefined;
  readonly obtainedAt: number;
  readonly expiresAt: number | undefined;
  /** Rises with each renewal. */
  readonly serial: number;
}

export interface GrantStore {
  read(): Promise<Grant | undefined>;
  write(grant: Grant): Promise<void>;
  /** It can never be renewed. */
  end(cause: string): Promise<void>;
}

/** Only a person can help, by signing in. */
export class SignInNeeded extends Error {}
