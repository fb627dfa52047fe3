import { createCipheriv, createDecipheriv, hkdfSync, randomBytes } from 'node:crypto';

const CIPHER = 'aes-256-gcm';
const NONCE_BYTES = 12;
const TAG_BYTES = 16;
const SEALED = /^v1\.([\da-f]{8})\.([\w-]+)$/;

const derive = (key: Buffer, info: string) => Buffer.from(hkdfSync('sha256', key, '', info, 32));

/** Tells whether two keys are the same, and nothing else about them. */
export const checkValueOf = (key: Buffer): string => derive(key, 'toolway check').toString('hex');

/** Encrypts what is stored, as `v1.<key id>.<nonce, tag and ciphertext in base64url>`. */
export class Secrets {
  readonly #key: Buffer;
  readonly #keyId: string;
  readonly #sealingKey: Buffer;

  constructor(key: Buffer) {
    this.#key = key;
    this.#keyId = checkValueOf(key).slice(0, 8);
    this.#sealingKey = derive(key, 'toolway seal');
  }

  seal(text: string): string {
    const nonce = randomBytes(NONCE_BYTES);
    const cipher = createCipheriv(CIPHER, this.#sealingKey, nonce);
    const body = Buffer.concat([cipher.update(text, 'utf8'), cipher.final()]);
    return `v1.${this.#keyId}.${Buffer.concat([nonce, cipher.getAuthTag(), body]).toString('base64url')}`;
  }

  open(sealed: string): string {
    const [, keyId, encoded] = SEALED.exec(sealed) ?? [];
    if (keyId === undefined || encoded === undefined) throw new Error('The value is not a sealed secret.');
    if (keyId !== this.#keyId) throw new Error(`The secret was sealed with key ${keyId}, not with ${this.#keyId}.`);
    const bytes = Buffer.from(encoded, 'base64url');
    try {
      const nonce = bytes.subarray(0, NONCE_BYTES);
      const decipher = createDecipheriv(CIPHER, this.#sealingKey, nonce, { authTagLength: TAG_BYTES });
      decipher.setAuthTag(bytes.subarray(NONCE_BYTES, NONCE_BYTES + TAG_BYTES));
      return Buffer.concat([decipher.update(bytes.subarray(NONCE_BYTES + TAG_BYTES)), decipher.final()]).toString();
    } catch (cause) {
      throw new Error('The sealed secret is damaged.', { cause });
    }
  }

  /** 32 bytes that are the same on every replica and unrelated to those of any other purpose. */
  deriveKey(purpose: string): Buffer {
    return derive(this.#key, `toolway purpose ${purpose}`);
  }
}
