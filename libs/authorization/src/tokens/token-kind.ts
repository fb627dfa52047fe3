import type { Principal } from '@toolway/access';
import { Refusal } from '@toolway/auth';
import type { JWTPayload } from 'jose';
import { JOSEError, JWTClaimValidationFailed, JWTExpired } from 'jose/errors';

/** A token that has passed every check of its own. Whether its holder still has access is asked at each use. */
export interface Verified {
  readonly id: string;
  readonly proof?: string | undefined;
  readonly expiresAt: number;
}

/** The access tokens of one issuer. */
export interface TokenKind {
  /** Whether a token that says this of itself would be one of them. */
  claims(unverified: JWTPayload): boolean;
  /** `address` is the hub's, or empty if it cannot be sure of that. Rejects with a `Refusal`. */
  verify(token: string, address: string): Promise<Verified>;
  /** With the grants that it has now. Nothing for one that has lost its access, or is of another kind. */
  principalOf(id: string, proof: string | undefined): Principal | undefined;
}

export const refusedToken = (why: string, remedy = 'Sign in again.'): Refusal =>
  new Refusal('token_refused', `The access token ${why}. ${remedy}`, undefined, why);

/** Turns what `jwtVerify` rejects with into a refusal. `remedies` are by claim. */
export function refuseInvalid(error: unknown, remedies: Readonly<Record<string, string>> = {}): never {
  if (error instanceof JWTExpired) throw refusedToken('has expired');
  if (error instanceof JWTClaimValidationFailed)
    throw refusedToken(`has a wrong "${error.claim}"`, remedies[error.claim]);
  throw error instanceof JOSEError ? refusedToken('is not signed by its issuer') : error;
}
