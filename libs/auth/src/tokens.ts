import { hash, randomBytes } from 'node:crypto';
import { z } from 'zod';

export const API_TOKEN_MARK = 'twa_';
const PREFIX_LENGTH = 8;

/** An MCP key's by default. The mark tells the kinds apart, for people and for secret scanners. */
export const newToken = (mark = 'tw_'): string => mark + randomBytes(32).toString('base64url');

export const bearerTokenIn = (header = ''): string | undefined => /^Bearer\s+(\S+)$/i.exec(header)?.[1];

/** A fast hash, since every request pays for it and a generated token is far too long to guess. */
export const hashToken = (token: string): string => hash('sha256', token, 'base64url');

export const tokenHashSchema = z.string().length(43);

/** All that is stored of a token that the hub has made. */
export const traceOf = (token: string): { tokenHash: string; tokenPrefix: string } => ({
  tokenHash: hashToken(token),
  tokenPrefix: token.slice(0, PREFIX_LENGTH),
});
