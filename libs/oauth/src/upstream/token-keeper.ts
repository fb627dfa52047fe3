import { setTimeout as sleep } from 'node:timers/promises';
import type { Claims } from '@toolway/replicas';
import { SignInNeeded, type Grant, type GrantStore } from './grant.ts';

/** Of its life. It is renewed from then on, while calls go on using it. */
const RENEW_AFTER = 0.8;
const POLL_MS = 50;
/** Longer than a request for a token may take. */
const WAIT_MS = 15_000;
const RETRY_MS = 5000;

const hasExpired = ({ expiresAt = Infinity }: Grant): boolean => Date.now() >= expiresAt;
const isAging = ({ obtainedAt, expiresAt = Infinity }: Grant): boolean =>
  Date.now() > obtainedAt + RENEW_AFTER * (expiresAt - obtainedAt);

export type Obtain = (last: Grant | undefined) => Promise<Grant>;

/**
 * Keeps one grant's token fresh. A refresh token may work only once, so one renewal serves all who wait for it, here
 * and on other replicas.
 */
export class TokenKeeper {
  grant: Grant | undefined;
  private renewal: Promise<Grant> | undefined;
  private nextEarlyTry = 0;
  private isUnsaved = false;

  constructor(
    private readonly name: string,
    private readonly store: GrantStore,
    private readonly claims: Claims,
  ) {}

  async current(obtain: Obtain): Promise<Grant> {
    const { grant } = this;
    if (!grant || hasExpired(grant)) return this.renewed(grant?.accessToken, obtain);
    if (isAging(grant) && Date.now() >= this.nextEarlyTry) {
      this.nextEarlyTry = Date.now() + RETRY_MS;
      this.renewed(grant.accessToken, obtain, true).catch(() => undefined);
    }
    return grant;
  }

  /** With another token than `stale`. If it `isEarly`, that one still works. */
  renewed(stale: string | undefined, obtain: Obtain, isEarly = false): Promise<Grant> {
    if (this.serves(stale)) return Promise.resolve(this.grant);
    return (this.renewal ??= this.renew(stale, obtain, isEarly).finally(() => (this.renewal = undefined)));
  }

  private serves(stale: string | undefined): this is { grant: Grant } {
    return this.grant !== undefined && this.grant.accessToken !== stale && !hasExpired(this.grant);
  }

  private async renew(stale: string | undefined, obtain: Obtain, isEarly: boolean): Promise<Grant> {
    const deadline = Date.now() + WAIT_MS;
    while (Date.now() < deadline) {
      const known = await this.stored(stale);
      if (known) return known;
      if ((await this.claims.take([this.name])).size === 0) {
        await sleep(POLL_MS);
        continue;
      }
      try {
        // The last holder may have finished since the first look.
        return (await this.stored(stale)) ?? (await this.save(await obtain(this.grant)));
      } catch (error) {
        if (error instanceof SignInNeeded && !isEarly) await this.store.end(error.message);
        throw error;
      } finally {
        await this.release();
      }
    }
    throw new Error('another replica is still renewing it');
  }

  private async stored(stale: string | undefined): Promise<Grant | undefined> {
    const stored = await this.store.read();
    if (stored && stored.serial >= (this.grant?.serial ?? 0)) this.grant = stored;
    return this.serves(stale) ? this.grant : undefined;
  }

  /** The old refresh token is spent, so the new one is stored however long the database takes to come back. */
  private async save(grant: Grant): Promise<Grant> {
    this.grant = grant;
    this.isUnsaved = await this.store.write(grant).then(
      () => false,
      () => true,
    );
    if (this.isUnsaved) setTimeout(() => void this.saveAgain(grant), RETRY_MS).unref();
    return grant;
  }

  private async saveAgain(grant: Grant): Promise<void> {
    if (this.grant !== grant) return;
    await this.save(grant);
    if (!this.renewal) await this.release();
  }

  /** Not while the stored token is the spent one, which another replica would use. */
  private async release(): Promise<void> {
    if (!this.isUnsaved) await this.claims.giveUp([this.name]).catch(() => undefined);
  }
}
