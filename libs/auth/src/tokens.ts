import { hash, randomBytes } from 'node:crypto';

export const newToken = (): string => `tw_${randomBytes(32).toString('base64url')}`;

/** A fast hash, since every request pays for it and a generated token is far too long to guess. */
export const hashToken = (token: string): string => hash('sha256', token, 'base64url');
