import { createCipheriv, createDecipheriv, hkdfSync, randomBytes } from 'node:crypto';

const CIPHER = 'aes-256-gcm';
const NONCE_BYTES = 12;
const TAG_BYTES = 16;
const SEALED = /^v1\.([\da-f]{8})\.([\w-]+)$/;
const SEALED_WITHIN = /v1\.([\da-f]{8})\.[\w-]+/g;

const derive = (key: Buffer, info: string) => Buffer.from(hkdfSync('sha256', key, '', info, 32));
const deriveFor = (key: Buffer, purpose: string) => derive(key, `toolway purpose ${purpose}`);

/** Tells whether two keys are the same, and nothing else about them. */
export const checkValueOf = (key: Buffer): string => derive(key, 'toolway check').toString('hex');

/** Names a key in what it has sealed, and to people. */
export const keyIdIn = (checkValue: string): string => checkValue.slice(0, 8);
export const keyIdOf = (key: Buffer): string => keyIdIn(checkValueOf(key));

/** Encrypts what is stored, as `v1.<key id>.<nonce, tag and ciphertext in base64url>`. */
export class Secrets {
  readonly #sealingKeys = new Map<string, Buffer>();
  readonly #derived = new Map<string, Buffer>();
  #key!: Buffer;
  #firstKey!: Buffer;
  #keyId!: string;
  #sealingKey!: Buffer;
  #retiredIds!: readonly string[];

  constructor(key: Buffer) {
    this.use(key, []);
  }

  get keyId(): string {
    return this.#keyId;
  }

  /** How the values that retired keys have sealed begin. */
  get retiredPrefixes(): string[] {
    return this.#retiredIds.map((id) => `v1.${id}.`);
  }

  /** From now on, opens what this key has sealed too. */
  admit(key: Buffer): Buffer {
    const sealingKey = derive(key, 'toolway seal');
    this.#sealingKeys.set(keyIdOf(key), sealingKey);
    return sealingKey;
  }

  /** From now on, seals and derives with this key. `retired` are those before it, oldest first. */
  use(key: Buffer, retired: readonly Buffer[]): void {
    for (const one of retired) this.admit(one);
    this.#sealingKey = this.admit(key);
    this.#key = key;
    this.#keyId = keyIdOf(key);
    this.#firstKey = retired[0] ?? key;
    this.#retiredIds = retired.map(keyIdOf);
    this.#derived.clear();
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
    const sealingKey = this.#sealingKeys.get(keyId);
    if (!sealingKey) throw new Error(`The secret was sealed with key ${keyId}, not with ${this.#keyId}.`);
    const bytes = Buffer.from(encoded, 'base64url');
    try {
      const nonce = bytes.subarray(0, NONCE_BYTES);
      const decipher = createDecipheriv(CIPHER, sealingKey, nonce, { authTagLength: TAG_BYTES });
      decipher.setAuthTag(bytes.subarray(NONCE_BYTES, NONCE_BYTES + TAG_BYTES));
      return Buffer.concat([decipher.update(bytes.subarray(NONCE_BYTES + TAG_BYTES)), decipher.final()]).toString();
    } catch (cause) {
      throw new Error('The sealed secret is damaged.', { cause });
    }
  }

  /** The text, with each value in it that a retired key has sealed now sealed by the present one. */
  reseal(text: string): string {
    return text.replace(SEALED_WITHIN, (sealed, keyId: string) => {
      try {
        return this.#retiredIds.includes(keyId) ? this.seal(this.open(sealed)) : sealed;
      } catch {
        // Somebody's text that only looks sealed.
        return sealed;
      }
    });
  }

  /**
   * 32 bytes that are the same on every replica and unrelated to those of any other purpose. A rotation changes them
   * under a running hub, so ask at each use.
   */
  deriveKey(purpose: string): Buffer {
    let derived = this.#derived.get(purpose);
    if (!derived) this.#derived.set(purpose, (derived = deriveFor(this.#key, purpose)));
    return derived;
  }

  /** As `deriveKey`, but no rotation changes it. So it is only for what grants nothing when it is forged. */
  deriveLastingKey(purpose: string): Buffer {
    return deriveFor(this.#firstKey, purpose);
  }
}
